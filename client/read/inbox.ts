import type { Project } from '../../adapters/project/project.js';
import { decisionCommand } from '../../domain/row/advice.js';
import type { InheritedDisclosure } from '../../domain/series/watch/state.js';
import { SERIES_ROW, seriesStatus, stopCommand } from '../../domain/views/series-status.js';
import {
  awaitedAction,
  isStoppedFromOutside,
  type RowStatus,
  statusOf,
  type WaveStatus,
} from '../../domain/views/status.js';
import { DAY_SPENT } from '../../domain/views/watch-status.js';
import { saidTo } from '../../domain/views/wording.js';
import { inheritedDisclosures } from '../../history/archive/archive.js';
import { readSpines } from '../../history/waves/registry.js';
import { withServer } from '../session/service.js';
import { openSeries, wavesOf } from './series.js';

export interface InboxItem {
  wave: string;
  /** Null for a question of the whole wave, such as its budget. */
  row: string | null;
  title: string;
  reason: string;
  question: string;
  options: string[];
  command: string;
}

function haltItems({ name: wave, title, halted, next, series }: WaveStatus): InboxItem[] {
  if (!halted) return [];
  const question = halted === 'budget' ? (series?.watch ? DAY_SPENT : 'The budget is spent.') : 'The wave is paused.';
  const command = next.findLast((line) => line.startsWith('wave resume')) ?? '';
  return [{ wave, row: null, title, reason: halted, question, options: ['resume', 'cancel'], command }];
}

function askedBy({ stop, hold, host }: RowStatus, action: string): Pick<InboxItem, 'reason' | 'question' | 'options'> {
  if (stop) return { reason: stop.reason, question: stop.question, options: stop.options };
  if (hold) {
    const options = [...new Set([action === 'approve' ? 'release' : action, 'park', 'abandon'])];
    return { reason: `${hold.on}-hold`, question: `It waits ${hold.why}`, options };
  }
  const question = `It waits for host ${host}. If that is gone for good, a retry moves it.`;
  return { reason: 'host-silent', question, options: [action] };
}

function rowItems({ name: wave, rows, next, questions }: WaveStatus): InboxItem[] {
  return rows.flatMap((row) => {
    const action = awaitedAction(row, rows);
    const said = saidTo(row).join('\n');
    if (!action && said)
      return {
        wave,
        row: row.id,
        title: row.title,
        reason: 'comments',
        question: said,
        options: ['tell'],
        command: decisionCommand(wave, row.id, 'tell'),
      };
    // The question that causes this stop is listed in its place.
    if (!action || (isStoppedFromOutside(row) && questions.length > 0)) return [];
    const ticket = isStoppedFromOutside(row) && next.find((line) => line.startsWith('wave dep '));
    const command = ticket || decisionCommand(wave, row.id, action);
    const asked = askedBy(row, action);
    return { wave, row: row.id, title: row.title, ...asked, question: `${asked.question}\n${said}`.trim(), command };
  });
}

function questionItems({ name: wave, title, rows, questions }: WaveStatus): InboxItem[] {
  const reason = 'human-question';
  return questions.map(({ row, question, command }) => ({
    wave,
    row,
    title: rows.find(({ id }) => id === row)?.title ?? title,
    reason,
    question,
    options: ['respond'],
    command,
  }));
}

function seriesItems({ name: wave, title, series }: WaveStatus): InboxItem[] {
  if (!series?.stop) return [];
  const { reason, question, action } = series.stop;
  const row = action === 'answer' ? SERIES_ROW : null;
  return [{ wave, row, title, reason, question, options: [action, 'cancel'], command: stopCommand(wave, series.stop) }];
}

function disclosureItem({ wave, row, title, ref, text }: InheritedDisclosure): InboxItem {
  const command = `wave dispose ${wave} ${ref} resolved-in-slice`;
  return { wave, row, title, reason: 'disclosure', question: text, options: ['dispose'], command };
}

/** Every decision that waits, in all open waves. */
export function inbox(project: Project): Promise<InboxItem[]> {
  return withServer(project, async (client) => {
    const items = (await readSpines(client, project, 'open')).flatMap((spine) => {
      const status = statusOf(spine, Date.now());
      // The pause and the budget of a series' wave are the series' own.
      return [...(spine.wave.parent ? [] : haltItems(status)), ...rowItems(status), ...questionItems(status)];
    });
    for (const record of await openSeries(client, project)) {
      const status = seriesStatus(record, await wavesOf(client, project, record), Date.now());
      items.push(...haltItems(status), ...seriesItems(status));
    }
    return [...items, ...(await inheritedDisclosures(project.root)).map(disclosureItem)];
  });
}
