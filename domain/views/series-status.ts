import { type SeriesRecord, type SeriesState, type SeriesStop, waveOfSeries } from '../series/state.js';
import { unpricedNotice } from '../wave/budget.js';
import { humanQuestions } from '../wave/coordination/records.js';
import { faultOf, isSettled, type Spine } from '../wave/spine.js';
import { isHalted } from '../wave/view.js';
import { haltOf, resumeCommands, spendingOf, statusOf, type WaveStatus } from './status.js';
import { asWatch } from './watch-status.js';

/** What stands for a series itself where a command takes a row. */
export const SERIES_ROW = 'room';

export function stopCommand(name: string, { action }: SeriesStop): string {
  return action === 'resume' ? `wave resume ${name}` : `wave answer ${name} ${SERIES_ROW} "…"`;
}

/** The series has no work left, and waits for answers to its earlier waves' questions. */
const awaitsAnswers = (state: SeriesState): boolean =>
  state.resting && !state.watch && state.stop === null && !isHalted(state, state.spentUsd);

const isAsking = ({ view }: Spine): boolean => humanQuestions(view.records).length > 0;

function isSeriesSettled(
  { state, unhandledSignals, terminated }: SeriesRecord,
  spines: readonly Spine[],
  running: Spine | undefined,
): boolean {
  if (state.ended) return true;
  if (terminated) return running === undefined || isSettled(running);
  if (unhandledSignals) return false;
  if (state.running) return running !== undefined && isSettled(running) && running.view.settled?.at === state.heard;
  // The series rests a moment past the last answer, since a wave passes an answer on only as it settles.
  return awaitsAnswers(state) ? spines.some((spine) => isAsking(spine) || spine.terminated) : state.resting;
}

function seriesFault(record: SeriesRecord, spines: readonly Spine[]): string | null {
  if (record.terminated) return 'Its workflow was terminated, so it starts no further wave. Its waves go on alone.';
  const lost = awaitsAnswers(record.state) && spines.find((spine) => spine.terminated && isAsking(spine));
  if (!lost) return faultOf({ ...record, rows: [] });
  return `It cannot finish, because ${lost.wave.name} was terminated with a question open. End it with: wave cancel ${record.identity.name}`;
}

/** A series in the shape of one wave, with the rows of all its waves so far. */
export function seriesStatus(record: SeriesRecord, spines: readonly Spine[], now: number): WaveStatus {
  const { identity, state } = record;
  const { name } = identity;
  const waves = spines.map((spine) => statusOf(spine, now));
  const current = state.running && waves.at(-1)?.name === waveOfSeries(name, state.waves) ? waves.at(-1) : undefined;
  const spending = spendingOf(waves.flatMap(({ rows }) => rows.flatMap(({ runs }) => runs)));
  const halted = state.ended ? null : haltOf(state, spending.costUsd);
  const unpriced = halted && state.unpriced ? [unpricedNotice(waves.flatMap(({ rows }) => rows))] : [];
  const ofWaves = waves.flatMap((wave) =>
    wave.next.filter(
      (command) =>
        !/^wave (resume|close) /.test(command) &&
        (state.ended || state.watch || !command.startsWith('wave land ')) &&
        (state.kind !== 'room' || state.ended || wave === current),
    ),
  );
  const status: WaveStatus = {
    name,
    title: state.title,
    status: state.ended ? 'closed' : 'ready',
    lane: identity.lane,
    settled: isSeriesSettled(record, spines, current && spines.at(-1)),
    finished: state.ended?.finished === true,
    halted,
    waitingForLane: current?.waitingForLane === true,
    parallel: current?.parallel ?? 0,
    ...spending,
    budgetUsd: state.budgetUsd,
    elapsedSeconds: Math.round(((state.ended?.at ?? now) - state.startedAt) / 1000),
    fault: seriesFault(record, spines) ?? current?.fault ?? null,
    noSandbox: waves.at(-1)?.noSandbox === true,
    rows: waves.flatMap(({ rows }) => rows),
    disclosures: waves.flatMap(({ disclosures }) => disclosures),
    questions: waves.flatMap(({ questions }) => questions),
    passedOver: [],
    trains: waves.flatMap(({ trains }) => trains),
    next: [...(state.stop ? [stopCommand(name, state.stop)] : []), ...resumeCommands(name, halted), ...ofWaves],
    notices: [...new Set([...waves.flatMap(({ notices }) => notices), ...unpriced])],
    series: {
      kind: state.kind,
      waves: waves.map((wave) => wave.name),
      upcoming: state.ended ? [] : record.upcoming,
      stop: state.stop,
      ended: state.ended?.why ?? null,
    },
  };
  return asWatch(status, record, spines);
}
