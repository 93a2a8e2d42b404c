import { pick } from 'es-toolkit';
import { count, printable } from '../../domain/base/text.js';
import { openDisclosures } from '../../domain/row/disclosures.js';
import { seriesStatus } from '../../domain/views/series-status.js';
import { statusOf, type WaveStatus } from '../../domain/views/status.js';
import { DAY_SPENT, watchRemarks } from '../../domain/views/watch-status.js';
import { duration, moneyIfAny, seriesInBrief, trainRemarks } from '../../domain/views/wording.js';
import type { SpineRow } from '../../domain/wave/spine.js';
import { isOver } from '../../domain/wave/spine.js';
import { landableOf } from './landing.js';
import type { Overview, WaveCard, WaveQuestion } from './model.js';
import type { ShownWaves } from './reader.js';
import { lineOf } from './rows.js';

function headlineOf({ status, halted, series, elapsedSeconds, trains }: WaveStatus): string {
  const isChecked = trains.some(({ state, rows }) => state === 'passed' && rows.length > 1);
  const facts = [
    status === 'draft' ? 'not started' : duration(elapsedSeconds),
    series && seriesInBrief(series),
    status === 'closed' ? (series ? 'ended' : 'closed') : halted && (halted === 'budget' ? 'budget spent' : 'paused'),
    isChecked && 'checked together',
  ];
  return facts.filter(Boolean).join(' · ');
}

function cardOf(status: WaveStatus, own: Pick<WaveCard, 'parent' | 'landable' | 'ended'>): WaveCard {
  const { name, series, halted, finished } = status;
  return {
    ...own,
    ...pick(status, ['name', 'costUsd', 'budgetUsd', 'fault']),
    title: printable(status.title),
    kind: series?.kind ?? 'wave',
    headline: headlineOf(status),
    cost: moneyIfAny(status),
    remarks: series ? [series.ended ?? [], watchRemarks(status)].flat() : [...trainRemarks(status), ...status.notices],
    may: {
      pause: !own.ended && !own.parent && !halted && !finished && status.status === 'ready',
      close: !own.ended && !series && status.next.includes(`wave close ${name}`),
    },
    unsettled: series ? [] : openDisclosures(status).map(({ ref }) => ref),
  };
}

function asksOf({ name: wave, title, halted, series, questions }: WaveStatus, hasParent: boolean): WaveQuestion[] {
  const asks: WaveQuestion[] = [];
  // The pause and the budget of a series' wave are the series' own.
  if (halted && !hasParent) {
    const spent = series?.watch ? DAY_SPENT : 'Its budget is spent, so no agent starts.';
    const text = halted === 'budget' ? spent : 'It is paused, so no new agent starts.';
    asks.push({ wave, title, kind: halted, id: '', text });
  }
  if (series?.stop) {
    const { id, question: text, action } = series.stop;
    asks.push({ wave, title, kind: action === 'resume' ? 'go-on' : 'room', id, text });
  }
  for (const { id, row, question } of series ? [] : questions)
    asks.push({ wave, title: `${row} asks`, kind: 'agent', id, text: question });
  return asks;
}

export function overviewOf({ spines, series }: ShownWaves, now: number): Pick<Overview, 'waves' | 'asks' | 'rows'> {
  const overview: Pick<Overview, 'waves' | 'asks' | 'rows'> = { waves: [], asks: [], rows: [] };
  const add = (status: WaveStatus, card: WaveCard): void => {
    overview.waves.push(card);
    if (!card.ended) overview.asks.push(...asksOf(status, card.parent !== null));
  };
  for (const record of series) {
    const own = spines.filter(({ wave }) => wave.parent === record.identity.name);
    const landable = record.state.watch ? own.flatMap((spine) => landableOf(spine, statusOf(spine, now), series)) : [];
    const status = seriesStatus(record, own, now);
    const card = cardOf(status, { parent: null, landable, ended: Boolean(record.state.ended) || record.terminated });
    const { length } = record.inherited ?? [];
    if (length) card.remarks.push(`${count(length, 'disclosure')} of closed waves to settle: \`wave inbox\``);
    add(status, card);
  }
  for (const spine of spines) {
    const status = statusOf(spine, now);
    const landable = landableOf(spine, status, series);
    add(status, cardOf(status, { parent: spine.wave.parent ?? null, landable, ended: isOver(spine) }));
    overview.rows.push(...status.rows.map((row, index) => lineOf(row, status, spine.rows[index] as SpineRow)));
  }
  return overview;
}
