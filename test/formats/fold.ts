// What a build makes of a recording, cut down to the facts that every later build must find in it too.
import { historyFromJSON } from '@temporalio/common/proto-utils';
import { statusOf } from '../../domain/views/status.js';
import { workflowTypeOf } from '../../history/events/events.js';
import { foldHistories } from '../../history/journals/histories.js';
import { journalOf } from '../../history/journals/journal.js';
import type { StoredHistory } from '../../worker/run/replay.js';

export const PRESENT_READER = { foldHistories, statusOf, entriesOf: (events) => journalOf(events).entries };
export type Reader = typeof PRESENT_READER;

/** The latest run of each workflow, by its id without the project. */
export function runsIn(recording: StoredHistory[]) {
  const runs = recording.map(({ workflowId, history }) => ({
    id: workflowId.slice(workflowId.indexOf('/') + 1),
    events: historyFromJSON(history).events ?? [],
  }));
  const startOf = ({ events: [{ eventTime }] }) => Number(eventTime.seconds) + eventTime.nanos / 1e9;
  return new Map(runs.sort((a, b) => startOf(a) - startOf(b)).map(({ id, events }) => [id, events]));
}

export function wavesIn(runs: ReturnType<typeof runsIn>) {
  const waves = [...runs].filter(([, events]) => workflowTypeOf(events) === 'wave');
  return waves.map(([name, wave]) => {
    const rows = [...runs].filter(([id]) => id.startsWith(`${name}/`));
    return { wave, rows: new Map(rows.map(([id, events]) => [id.slice(name.length + 1), events])) };
  });
}

const isBlank = (value) => !value || (typeof value === 'object' && Object.keys(value).length === 0);

/** Leaves out what is null, false, zero or empty. So a field that a release lacked must now read as one of those. */
function pruned(value) {
  if (Array.isArray(value)) return value.map(pruned);
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, pruned(field)]);
  return Object.fromEntries(fields.filter(([, field]) => !isBlank(field)));
}

const pick = (from, keys: string) => from && Object.fromEntries(keys.split(' ').map((key) => [key, from[key]]));
const line = (...words) => words.filter((word) => word !== null && word !== undefined).join(' ');

function rowFold(status, ledger) {
  return {
    ...pick(status, 'title state iteration step role host branch anchor head pr landed saved reason held'),
    ...pick(status, 'adaptedOn comments costUsd tokens notices'),
    hold: pick(status.hold, 'on ids gate'),
    stop: pick(status.stop, 'id reason question options'),
    runs: status.runs.map(({ key, iteration, agent, end }) => line(key, `round ${iteration}`, agent.executor, end)),
    reports: ledger.reports.map(({ iteration, report }) => line(iteration, report.outcome, report.summary)),
    reviews: ledger.reviews.map(({ iteration, verdict, changed }) => line(iteration, verdict.verdict, ...changed)),
    rulings: ledger.rulings.map(({ iteration, action, stop, text }) => line(iteration, action, stop?.id, text)),
    answers: ledger.answers.map(({ question, answer }) => line(question, answer)),
  };
}

export function waveFold(spine, { statusOf }: Reader = PRESENT_READER) {
  const status = statusOf(spine, 0);
  // Release 0.1.0 had no `record`.
  const ledgers = spine.rows.map((row) => row.record ?? row.view);
  return pruned({
    ...pick(status, 'title status lane settled finished halted budgetUsd costUsd fault passedOver notices'),
    trains: status.trains?.map(({ state, rows }) => line(state, ...rows)),
    disclosures: status.disclosures.map(({ ref, source, disposition, text }) => line(ref, source, disposition, text)),
    questions: status.questions.map(({ row, question }) => line(row, question)),
    rows: Object.fromEntries(status.rows.map((row, index) => [row.id, rowFold(row, ledgers[index])])),
  });
}

function seriesFold(entries) {
  const { state } = entries.findLast(({ type }) => type === 'state');
  return pruned({
    ...pick(state, 'kind title waves running paused spentUsd budgetUsd'),
    stop: state.stop?.reason,
    ended: state.ended?.why,
  });
}

/** By the name of each wave, campaign, war room and watch. */
export function foldOf(recording: StoredHistory[], reader = PRESENT_READER) {
  const runs = runsIn(recording);
  const series = [...runs].filter(([, events]) => ['campaign', 'room', 'watch'].includes(workflowTypeOf(events)));
  const spines = wavesIn(runs).map((histories) => reader.foldHistories(histories));
  return Object.fromEntries([
    ...series.map(([name, events]) => [name, seriesFold(reader.entriesOf(events))]),
    ...spines.map((spine) => [spine.wave.name, waveFold(spine, reader)]),
  ]);
}
