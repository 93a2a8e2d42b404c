import type { Report } from '../../agents/results.js';
import type { RoomResults } from '../../agents/room-results.js';
import { clip, oneLine } from '../../base/text.js';
import { sameDecision } from '../../wave/closure/duties.js';

export const OPERATOR = 'OPERATOR';

type Ruling = RoomResults['challenges'][number]['ruling'];

export interface RoomDecision {
  id: string;
  owner: string;
  what: string;
  why: string;
  buildsOn: string[];
  replaces: string | null;
  /** The decisions that a pivot voids. Null unless the decision is a pivot. */
  voids: string[] | null;
}

export interface Challenge {
  id: string;
  decision: string;
  attack: string;
  ruling: Ruling;
  counterProposal: string | null;
}

/** The entries of a room's log. Stored histories hold them, so add new ones and never change what one means. */
export type RoomEntry =
  | { type: 'decision'; decision: RoomDecision }
  | { type: 'challenge'; challenge: Challenge }
  | { type: 'mitigation'; decision: string; text: string }
  | { type: 'contradiction'; text: string };

export type RoomLog = readonly RoomEntry[];

/** What the log says of one decision now. */
export interface DecisionStanding {
  ruling: Ruling | null;
  mitigation: string | null;
  replacedBy: string | null;
  voidedBy: string | null;
}

/** The whole log travels to an activity after each wave, so its texts are short. */
const short = (text: string): string => clip(oneLine(text), 1000);
const numbered = (prefix: string, number: number): string => `${prefix}${String(number).padStart(3, '0')}`;

export const decisionsIn = (log: RoomLog): RoomDecision[] =>
  log.flatMap((entry) => (entry.type === 'decision' ? entry.decision : []));
export const challengesIn = (log: RoomLog): Challenge[] =>
  log.flatMap((entry) => (entry.type === 'challenge' ? entry.challenge : []));

export function standingOf(log: RoomLog, id: string): DecisionStanding {
  const standing: DecisionStanding = { ruling: null, mitigation: null, replacedBy: null, voidedBy: null };
  for (const entry of log) {
    if (entry.type === 'challenge' && entry.challenge.decision === id)
      [standing.ruling, standing.mitigation] = [entry.challenge.ruling, null];
    if (entry.type === 'mitigation' && entry.decision === id) standing.mitigation = entry.text;
    if (entry.type === 'decision' && entry.decision.replaces === id) standing.replacedBy = entry.decision.id;
    if (entry.type === 'decision' && entry.decision.voids?.includes(id)) standing.voidedBy ??= entry.decision.id;
  }
  return standing;
}

/** The specialists' decisions that still bind, and whose standing `wanted` accepts. */
export function decisionsInForce(
  log: RoomLog,
  wanted: (standing: DecisionStanding) => boolean = () => true,
): RoomDecision[] {
  return decisionsIn(log).filter(({ id, owner, voids }) => {
    const standing = standingOf(log, id);
    return owner !== OPERATOR && !voids && !standing.replacedBy && !standing.voidedBy && wanted(standing);
  });
}

export const isUnanswered = ({ ruling, mitigation }: DecisionStanding): boolean =>
  ruling === 'KILLED' || (ruling === 'WOUNDED' && !mitigation);

/** Agents write `D4` for `D004`, and cite ids that do not exist. */
function knownIds(log: RoomLog, cited: readonly (string | null)[]): string[] {
  return decisionsIn(log).flatMap(({ id }) => (cited.some((other) => sameDecision(other, id)) ? id : []));
}

/** The next decision. The number comes from the log, so roles that ran side by side never collide. */
export function decide(
  log: RoomLog,
  owner: string,
  said: Pick<RoomDecision, 'what' | 'why'> & Partial<RoomDecision>,
): RoomEntry {
  const decision = {
    id: numbered('D', decisionsIn(log).length + 1),
    owner,
    what: short(said.what),
    why: short(said.why),
    buildsOn: knownIds(log, said.buildsOn ?? []),
    replaces: knownIds(log, [said.replaces ?? null])[0] ?? null,
    voids: said.voids ? knownIds(log, said.voids) : null,
  };
  return { type: 'decision', decision };
}

/** Hands `write` what a role's result adds to the log, one entry at a time, since each is numbered after the last. */
export function logReport(log: RoomLog, role: string, report: Report, write: (entry: RoomEntry) => void): void {
  const ownId = (cited: string | null): string | null =>
    decisionsIn(log).find(({ id, owner }) => owner === role && sameDecision(cited, id))?.id ?? null;
  for (const said of report.decisions ?? []) write(decide(log, role, { ...said, replaces: ownId(said.replaces) }));
  for (const { decision: cited, mitigation } of report.mitigations ?? []) {
    const decision = ownId(cited);
    if (decision && mitigation.trim()) write({ type: 'mitigation', decision, text: short(mitigation) });
  }
  for (const { decision: cited, attack, ruling, counterProposal } of report.challenges ?? []) {
    const [decision] = knownIds(log, [cited]);
    const id = numbered('C-', challengesIn(log).length + 1);
    if (!decision) continue;
    const said = { attack: short(attack), ruling, counterProposal: counterProposal && short(counterProposal) };
    write({ type: 'challenge', challenge: { id, decision, ...said } });
  }
  for (const text of report.contradictions ?? []) write({ type: 'contradiction', text: short(text) });
}

/** The decisions that still bind and that build on one of `ids`. */
export const buildersOn = (log: RoomLog, ids: readonly string[]): RoomDecision[] =>
  decisionsInForce(log).filter(({ buildsOn, replaces }) => buildsOn.some((id) => ids.includes(id) && id !== replaces));

/** The roles that owned one of the voided decisions, or built on one. An owner that has replaced its own is done. */
export function affectedRoles(log: RoomLog, voided: readonly string[]): string[] {
  const owned = decisionsIn(log).filter(({ id }) => voided.includes(id) && !standingOf(log, id).replacedBy);
  return [...new Set([...owned, ...buildersOn(log, voided)].map(({ owner }) => owner))];
}

/** Each decision counts once, by CHAOS's last ruling on it. */
export function countDecisions(
  log: RoomLog,
): Record<'decisions' | 'survived' | 'wounded' | 'killed' | 'voided', number> {
  const standings = decisionsIn(log).map(({ id }) => standingOf(log, id));
  const ruled = (wanted: string): number => standings.filter(({ ruling }) => ruling === wanted).length;
  const voided = standings.filter(({ voidedBy }) => voidedBy).length;
  return {
    decisions: standings.length,
    survived: ruled('SURVIVE'),
    wounded: ruled('WOUNDED'),
    killed: ruled('KILLED'),
    voided,
  };
}
