import { isOptionalStep, OPTIONAL_STEPS, type OptionalStepName } from '../agents/optional-steps/steps.js';
import { clip, count, listed, oneLine } from '../base/text.js';
import type { StepName } from '../row/routes.js';
import { isAgentStep } from '../row/routes.js';
import { describeReceipt, type Word } from '../row/words.js';
import type { RowStatus, Spending, WaveStatus } from './status.js';

const DOING: Record<Exclude<StepName, OptionalStepName>, string> = {
  amend: 'recording the answer',
  work: 'Worker',
  inspect: 'inspecting',
  compare: 'finding its original',
  check: 'checks',
  review: 'Reviewer',
  publish: 'opening the PR',
  rebuild: 'rebuilding on its blockers',
  adapt: 'merging other work in',
  return: 'undoing its adaptation',
  restack: 'restacking',
  land: 'landing',
  finish: 'clearing up',
};
const STATES_IN_WORDS = [
  'landed',
  'ready',
  'nothing to do',
  'working',
  'needs you',
  'waiting',
  'parked',
  'abandoned',
] as const;

export function duration(seconds: number): string {
  if (seconds < 100) return `${Math.max(0, Math.round(seconds))} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Empty for a cost of zero. */
export function moneyIfAny({ costUsd, costKnown, tokens }: Spending): string {
  if (costKnown) return costUsd > 0 ? `$${costUsd.toFixed(2)}` : '';
  const amount = tokens.input + tokens.output;
  const used = amount > 0 ? `${amount.toLocaleString('en')} tokens` : '';
  if (costUsd > 0) return `$${costUsd.toFixed(2)} and an unknown rest${used && ` (${used})`}`;
  return `${used && `${used}, `}cost unknown`;
}

const isRunning = (row: RowStatus): boolean => row.runs.some(({ endedAt }) => endedAt === null);

const isResting = ({ state, active }: RowStatus): boolean =>
  (state === 'pr-created' || state === 'approved') && !active;

/** Only a row that `wave land` would land is called ready. */
function restingState({ id, landing, wait }: RowStatus, { trains }: WaveStatus): 'ready' | 'working' | 'waiting' {
  if (!landing) return 'ready';
  if (landing.is === 'clear') return wait ? 'waiting' : 'working';
  const isBlocked = trains.some(({ state, rows }) => state === 'blocked' && rows.includes(id));
  return landing.is === 'ready' && !isBlocked ? 'ready' : 'waiting';
}

export function stateInWords(row: RowStatus, wave: WaveStatus): (typeof STATES_IN_WORDS)[number] {
  if (row.nothingToDo) return 'nothing to do';
  if (row.state === 'parked' || row.state === 'abandoned' || row.state === 'landed') return row.state;
  if (row.stop) return 'needs you';
  if (isResting(row)) return restingState(row, wave);
  const { halted, settled } = wave;
  const held = halted && isAgentStep(row.step) && !isRunning(row);
  return (row.active || row.state === 'failed') && !row.wait && !held && !settled ? 'working' : 'waiting';
}

function waitingFor(row: RowStatus, wave: WaveStatus): string {
  if (row.hold) return row.hold.why;
  if (row.wait?.on === 'host') return `for host ${row.wait.host}`;
  if (row.wait?.on === 'ci') return `for CI on ${row.pr}`;
  if (row.wait?.on === 'outage') return `until ${new Date(row.wait.until).toLocaleString()}: ${row.wait.cause}`;
  if (row.wait) return `for ${row.wait.executor}, at its limit until ${new Date(row.wait.until).toLocaleString()}`;
  if (isResting(row)) return `to land: ${clip(oneLine(row.landing?.why ?? ''), 300)} · ${row.pr}`;
  if (wave.halted === 'budget' && wave.series?.watch) return "for the day's budget";
  if (wave.halted) return wave.halted === 'budget' ? 'for a higher budget' : 'for the wave to be resumed';
  if (wave.status === 'draft') return 'for the wave to be started';
  if (wave.waitingForLane) return `for lane ${wave.lane}`;
  return wave.rows.filter((other) => other.active && !other.wait).length < wave.parallel
    ? 'starting'
    : 'for a free slot';
}

function doing({ step, role, landing, runs, iteration }: RowStatus): string {
  // A Worker's run is on record only once its worktree is ready.
  if (step === 'work' && !runs.some((run) => run.iteration === iteration)) return 'setting up';
  if (!step) return landing?.is === 'clear' ? DOING.land : 'saving its work';
  if (isOptionalStep(step)) return OPTIONAL_STEPS[step].labels.status;
  return step === 'work' && role !== 'worker' ? role : DOING[step];
}

export function detail(row: RowStatus, wave: WaveStatus): string {
  switch (stateInWords(row, wave)) {
    case 'landed':
      return row.pr?.startsWith('http') ? row.pr : `as ${row.landed?.slice(0, 10)}`;
    case 'ready':
      return [
        row.pr ?? 'handed in',
        row.adaptedOn.length > 0 && `adapted to ${listed(row.adaptedOn)}`,
        row.landing?.why,
      ]
        .filter(Boolean)
        .join(' · ');
    case 'nothing to do':
      return [row.landed ? 'closed' : row.landing?.why, clip(oneLine(row.nothingToDo?.reason ?? ''), 100)]
        .filter(Boolean)
        .join(' · ');
    case 'needs you':
      return clip(oneLine(row.stop?.question ?? ''), 100);
    case 'waiting':
      return waitingFor(row, wave);
    case 'working':
      return row.iteration > 1 ? `${doing(row)}, round ${row.iteration}` : doing(row);
    case 'parked':
    case 'abandoned':
      return [clip(row.reason ?? '', 60), row.saved && `uncommitted work is on ${row.saved}`]
        .filter(Boolean)
        .join(' · ');
  }
}

function phase({ status, halted, series }: WaveStatus): string | null {
  // A series that has ended may leave waves that are still to be landed and closed.
  if (series?.ended) return 'ended';
  if (status !== 'ready') return status;
  return halted === 'budget' ? 'budget spent' : halted;
}

/**
 * What the merge queues are doing, and what keeps them from landing. A train that has passed is named in the headline
 * instead.
 */
export function trainRemarks({ trains }: WaveStatus): string[] {
  return trains.flatMap(({ state, rows, why }) => {
    const some = rows.length > 3 ? count(rows.length, 'row') : listed(rows);
    if (state === 'checking') return `Checking ${some} ${rows.length > 1 ? 'together' : 'on the default branch'}.`;
    if (state === 'bisecting') return `A check fails on ${some}. Looking for the cause.`;
    return why ? `${state === 'blocked' ? 'Nothing more can land' : 'The landing waits'}: ${why}` : [];
  });
}

function checkedTogether(wave: WaveStatus, ready: number): string {
  const passed = new Set(wave.trains.flatMap(({ state, rows }) => (state === 'passed' ? rows : [])));
  const amount = wave.rows.filter((row) => passed.has(row.id) && stateInWords(row, wave) === 'ready').length;
  if (amount < 2) return '';
  return amount === ready ? ', checked together' : ` (${amount} checked together)`;
}

export const seriesInBrief = ({ waves, watch }: NonNullable<WaveStatus['series']>): string =>
  watch ? `label ${listed(watch.labels, 'or')}` : count(waves.length, 'wave');

export function headline(wave: WaveStatus): string {
  const counts = STATES_IN_WORDS.flatMap((word) => {
    const amount = wave.rows.filter((row) => stateInWords(row, wave) === word).length;
    if (amount && word === 'ready') return `${amount} ready${checkedTogether(wave, amount)}`;
    if (amount && word === 'nothing to do') return `${amount} with ${word}`;
    return amount ? [`${amount} ${word === 'needs you' && amount > 1 ? 'need you' : word}`] : [];
  });
  const watch = wave.series?.watch;
  const spent = [
    moneyIfAny(wave),
    wave.budgetUsd !== null && `budget $${wave.budgetUsd.toFixed(2)}${watch ? ' a day' : ''}`,
  ]
    .filter(Boolean)
    .join(', ');
  const waves = wave.series && seriesInBrief(wave.series);
  return [counts.join(', '), waves, phase(wave), wave.status !== 'draft' && duration(wave.elapsedSeconds), spent]
    .filter(Boolean)
    .join(' · ');
}

/** What people have written to a row on the forge, and that nothing has acted on. */
export const saidTo = ({ comments, proposed }: RowStatus): string[] => [
  ...(proposed ? [`${proposed.by} proposes the answer: ${clip(oneLine(proposed.text), 300)}`] : []),
  ...comments.map((text) => `On its PR, ${clip(text.split('\n')[0] ?? '', 200)}`),
];

/** Why the last landing went without the row. */
export function whyPassedOver({ landing }: RowStatus): string {
  const others = landing?.with.length ? `, or was not named together with ${listed(landing.with)}` : '';
  return `It was not ready when it was told to land${others}. Look at it, and land it again.`;
}

/** A word and its receipt, on one line. */
export const describeWord = ({ by, text, receipt }: Word): string =>
  `"${clip(oneLine(text), 120)}"${by ? ` (${by})` : ''}: ${describeReceipt(receipt)}`;
