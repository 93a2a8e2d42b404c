import { rowName } from '../base/ids.js';
import { clip, oneLine } from '../base/text.js';
import { advisedAction, decisionCommand } from '../row/advice.js';
import type { Stop } from '../row/stops.js';
import type { PullRequest } from '../task/evidence.js';
import type { RowSpec } from '../task/plan-row.js';
import type { Board, RowUpdate } from './row-update.js';

/** What `notify` sends. */
export interface Notice {
  event: 'stop' | 'settled' | 'crash' | 'limit';
  wave: string | null;
  row: string | null;
  text: string;
}

const MOST_LINKS = 20;

/** The address of the row's PR on a forge or, before there is one, of the issue that a watch took. */
function linkTo({ source }: RowSpec, pr: PullRequest | null | undefined): string | undefined {
  if (pr?.number) return pr.url;
  return source?.kind === 'issues' ? source.labelled?.url : undefined;
}

export function stopNotice(wave: string, spec: RowSpec, stop: Stop, pr: PullRequest | null): Notice {
  const { id } = spec;
  const command = decisionCommand(wave, id, advisedAction(stop));
  const text = `Wave ${wave}: ${id} needs you (${stop.reason}). ${clip(oneLine(stop.question), 300)} Next: ${command}`;
  return { event: 'stop', wave, row: id, text: [text, linkTo(spec, pr)].filter(Boolean).join('\n') };
}

export function settledNotice(wave: string, { rows, updates }: Board): Notice {
  const inPhase = (phase: RowUpdate['phase']): number =>
    [...updates.values()].filter((row) => row.phase === phase).length;
  const unchanged = [...updates.values()].filter((row) => row.phase === 'delivered' && row.nothingToDo).length;
  const ready = `${inPhase('delivered') - unchanged} ready${unchanged ? `, ${unchanged} with nothing to do` : ''}`;
  const counts = `${ready}, ${inPhase('stopped')} stopped, ${inPhase('due')} waiting`;
  const links = rows.flatMap((spec) => {
    const { phase, delivery } = updates.get(spec.id) ?? {};
    const link = phase !== 'dropped' && linkTo(spec, delivery?.pr);
    return link
      ? `${rowName(spec.id)} ${clip(oneLine(spec.title), 80)}${delivery?.landed ? ' (landed)' : ''}: ${link}`
      : [];
  });
  const text = [`Wave ${wave} has settled: ${counts}. Next: wave status ${wave}`, ...links.slice(-MOST_LINKS)].join(
    '\n',
  );
  return { event: 'settled', wave, row: null, text };
}
