import { groupBy } from 'es-toolkit';
import { knownModel } from '../../domain/agents/outcome.js';
import { sum } from '../../domain/base/numbers.js';
import type { Run } from '../../domain/row/ledger.js';
import { type Spending, spendingOf, statusOf, type WaveStatus } from '../../domain/views/status.js';
import { qualityOf } from '../../domain/views/trace/quality.js';
import { timelineOf } from '../../domain/views/trace/timeline.js';
import { duration } from '../../domain/views/wording.js';
import { isLive, type Spine } from '../../domain/wave/spine.js';
import { foldHistories, type Histories, rowJournal } from '../../history/journals/histories.js';
import { graphOf } from './graph.js';
import type { RecordTable, Tone, WaveRecord } from './model.js';
import { chartOf } from './timeline.js';

export const timeOf = (at: number): string => `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

const TRAINS: Record<string, [string, Tone]> = {
  checking: ['Being checked', 'busy'],
  bisecting: ['Looking for a failure', 'busy'],
  passed: ['Passed together', 'good'],
  'awaiting-ci': ['Waiting for CI', 'busy'],
  blocked: ['Blocked', 'bad'],
};

const dollars = ({ costKnown, costUsd }: Spending): string =>
  costKnown || costUsd > 0 ? `${costKnown ? '' : 'over '}$${costUsd.toFixed(2)}` : 'unknown';

/** Every agent run. A run that is still going counts as if it ended now. */
const runsOf = ({ rows, terminated }: Spine, now: number): Run[] =>
  rows.flatMap((row) => {
    const last = terminated || row.terminated || !isLive(row) ? row.record.changedAt : now;
    return row.record.runs.map((run) => ({ ...run, endedAt: run.endedAt ?? last }));
  });

const agentTime = (runs: Run[]): string =>
  duration(sum(runs.map(({ startedAt, endedAt }) => (endedAt ?? startedAt) - startedAt)) / 1000);

function figuresOf(spine: Spine, { rows }: WaveStatus, runs: Run[]): WaveRecord['figures'] {
  const quality = qualityOf(spine);
  const { firstPassApprovalRate: firstPass } = quality;
  const delivered = rows.filter(({ state }) => state === 'pr-created' || state === 'landed');
  return {
    Delivered: `${delivered.length} of ${rows.length}`,
    'Approved first time': firstPass === null ? '–' : `${Math.round(firstPass * 100)}%`,
    'Agent runs': String(quality.runs),
    'Agent time': agentTime(runs),
    Decisions: String(spine.rows.flatMap(({ record }) => record.rulings).length),
    Cost: dollars(quality),
  };
}

function decisionsOf({ rows }: Spine): RecordTable {
  const decisions = rows
    .flatMap(({ spec, record }) => record.rulings.map((ruling) => ({ ...ruling, spec })))
    .sort((a, b) => a.at - b.at)
    .map(({ spec, action, stop, text, by, at }) => {
      const question = stop?.question ?? (['release', 'approve'].includes(action) ? spec.gate?.act : '');
      return [spec.id, question ?? '', action, text ?? '', by ?? '', timeOf(at)];
    });
  return { title: 'Decisions', header: ['Row', 'Question', 'Decision', 'Reason', 'By', 'When'], rows: decisions };
}

function disclosuresOf({ disclosures }: WaveStatus): RecordTable {
  const rows = disclosures.map(({ row, source, text, disposition }) => [row, source, text, disposition]);
  return { title: 'Disclosures', header: ['Row', 'From', 'Text', 'Settled as'], rows };
}

function costsOf(all: Run[]): RecordTable {
  const agentOf = ({ role, agent }: Run): string[] => [role, agent.executor, knownModel(agent) ?? '–'];
  const lines = Object.values(groupBy(all, (run) => JSON.stringify(agentOf(run)))).map((runs) => {
    const spending = spendingOf(runs);
    return [
      ...agentOf(runs[0] as Run),
      String(runs.length),
      agentTime(runs),
      spending.tokens.input.toLocaleString('en'),
      spending.tokens.output.toLocaleString('en'),
      dollars(spending),
    ];
  });
  return {
    title: 'Cost',
    header: ['Role', 'Executor', 'Model', 'Runs', 'Time', 'Tokens in', 'Tokens out', 'Cost'],
    rows: lines,
  };
}

/** What happened in a wave as a whole. */
export function recordsOf(histories: Histories, now: number): WaveRecord {
  const spine = foldHistories(histories);
  const status = statusOf(spine, now);
  const journals = new Map([...histories.rows].map(([row, events]) => [row, rowJournal(events)?.entries ?? []]));
  const timeline = timelineOf(spine, journals, now);
  const runs = runsOf(spine, now);
  const specs = spine.rows.map(({ spec }) => spec);
  return {
    wave: status.name,
    figures: figuresOf(spine, status, runs),
    criticalPath: timeline.criticalPath,
    timeline: chartOf(timeline),
    graph: graphOf(specs, timeline.criticalPath),
    trains: status.trains.flatMap(({ repo, state, rows }) => {
      const [words, tone] = TRAINS[state] ?? ['Waiting', 'quiet'];
      return rows.length > 0 ? { repo, words, tone, rows } : [];
    }),
    tables: [decisionsOf(spine), disclosuresOf(status), costsOf(runs)].filter(({ rows }) => rows.length > 0),
  };
}
