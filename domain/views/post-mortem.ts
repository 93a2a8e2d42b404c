import type { Report } from '../agents/results.js';
import { blocks, inline, section, table, textList } from '../base/markdown.js';
import { roomFolder, type WarRoom } from '../series/room/input.js';
import { countDecisions, type RoomLog } from '../series/room/log.js';
import type { Spine } from '../wave/spine.js';
import { spendingOf } from './status.js';

/** The agent gives the reasons. Every figure comes from the histories of the room and its waves. */
export function postMortem(
  { name, session }: WarRoom,
  log: RoomLog,
  waves: readonly Spine[],
  startedAt: number,
  report: Report | undefined,
): Record<string, string> {
  const runs = waves.flatMap(({ rows }) => rows.flatMap(({ record }) => record.runs));
  const { decisions, survived, wounded, killed, voided } = countDecisions(log);
  const { costUsd, costKnown } = spendingOf(runs);
  const seconds = Math.round((Math.max(startedAt, ...runs.map(({ endedAt }) => endedAt ?? 0)) - startedAt) / 1000);
  const figures = {
    Duration: `${seconds} s`,
    'Agent runs': runs.length,
    Waves: waves.length,
    Decisions: decisions,
    Survived: survived,
    Wounded: wounded,
    Killed: killed,
    'Share voided': `${decisions ? Math.round((100 * voided) / decisions) : 0}%`,
    Cost: `$${costUsd.toFixed(2)}${costKnown ? '' : ' and an unknown rest'}`,
  };
  const part = (title: string, items: string[] = []): string => section(title, textList(items) || 'None given.');
  const text = blocks(
    `# Post-mortem of ${inline(name)}, session ${session}`,
    table(
      ['Figure', 'Value'],
      Object.entries(figures).map(([label, value]) => [label, String(value)]),
    ),
    part('What went well', report?.wentWell),
    part('What went wrong', report?.wentWrong),
    part('Root causes', report?.rootCauses),
    part('Lessons', report?.lessons),
  );
  return { [`${roomFolder(name)}/lessons/session-${session}-postmortem.md`]: `${text}\n` };
}
