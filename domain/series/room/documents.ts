import { blocks, inline, section, textList } from '../../base/markdown.js';
import { roomFolder, type WarRoom } from './input.js';
import {
  type Challenge,
  challengesIn,
  countDecisions,
  decisionsIn,
  type RoomDecision,
  type RoomLog,
  standingOf,
} from './log.js';

export function decisionLine(log: RoomLog, { id, owner, what, why, voids }: RoomDecision): string {
  const { voidedBy, replacedBy, ruling } = standingOf(log, id);
  const marks = [
    voids && `**PIVOT**${voids.length ? `, voids ${voids.join(', ')}` : ''}`,
    replacedBy && `**${ruling === 'KILLED' ? 'KILLED, ' : ''}REPLACED by ${replacedBy}**`,
    voidedBy && `**VOIDED by ${voidedBy}**`,
  ];
  return [`[${id}] ${owner} — ${inline(what)} — ${inline(why)}`, ...marks].filter(Boolean).join(' ');
}

export function challengeLines(log: RoomLog, { id, decision, attack, ruling, counterProposal }: Challenge): string {
  const { mitigation } = standingOf(log, decision);
  const notes = [
    counterProposal && `Counter-proposal: ${counterProposal}`,
    ruling === 'WOUNDED' && mitigation && `Mitigation: ${mitigation}`,
  ];
  return blocks(
    `[${id}] CHALLENGE to ${decision} — ${inline(attack)} — ${ruling}`,
    textList(notes.flatMap((note) => note || [])),
  );
}

/** The projections of the log, by their paths. `progress` says what has happened so far. */
export function roomDocuments({ name }: WarRoom, log: RoomLog, progress: readonly string[]): Record<string, string> {
  const folder = roomFolder(name);
  const contradictions = log.flatMap((entry) => (entry.type === 'contradiction' ? entry.text : []));
  const { survived, wounded, killed, voided, decisions } = countDecisions(log);
  return {
    [`${folder}/DECISIONS.md`]: `${blocks('# Decisions', ...decisionsIn(log).map((decision) => decisionLine(log, decision)))}\n`,
    [`${folder}/agents/chaos/challenges.md`]: `${blocks(
      '# Challenges',
      ...challengesIn(log).map((challenge) => challengeLines(log, challenge)),
      section('Contradictions', textList(contradictions)),
    )}\n`,
    [`${folder}/STATUS.md`]: `${blocks(
      `# Status of ${inline(name)}`,
      textList(progress),
      `Decisions: ${decisions}. Survived: ${survived}. Wounded: ${wounded}. Killed: ${killed}. Voided: ${voided}.`,
    )}\n`,
  };
}
