import { pick } from 'es-toolkit';
import type { ReviewerVerdict } from '../agents/results.js';
import type { Denial } from '../config/sandbox/denials.js';
import { decisionCommand } from '../row/advice.js';
import { possibleDecisions } from '../row/decisions.js';
import { openDisclosures } from '../row/disclosures.js';
import type { Disclosure, FollowUp, GivenLesson, Ruling } from '../row/ledger.js';
import type { ProofPicture } from '../row/proof-pictures.js';
import { proofPicturesOf } from '../row/proof-pictures.js';
import type { RowRecord } from '../row/record.js';
import { currentReview } from '../row/record.js';
import { lastKeptReport } from '../row/round-changes.js';
import type { DecisionAction } from '../row/signals.js';
import { taskOf } from '../task/compile-recipe.js';
import type { CheckResult } from '../task/evidence.js';
import type { Spine, SpineRow } from '../wave/spine.js';
import { isOver } from '../wave/spine.js';
import type { RowStatus, Spending, WaveStatus } from './status.js';
import { awaitedAction, isStoppedFromOutside, spendingOf, statusOf } from './status.js';
import { detail, saidTo, stateInWords } from './wording.js';

const FROM_STATUS = ['id', 'title', 'anchor', 'head', 'branch', 'pr', 'landing', 'nothingToDo', 'words'] as const;

/**
 * A row's status, with the evidence that a person needs in order to decide. `wave show` and the review page print it.
 */
export interface RowStory extends Spending, Pick<RowStatus, (typeof FROM_STATUS)[number]> {
  wave: string;
  standing: Standing;
  /** What the row asks, with the answers that an agent has offered. */
  question: { stopId: string | null; reason: string; text: string; options: string[] } | null;
  /** The decisions that the row would take now. */
  possible: DecisionAction[];
  summary: string | null;
  changed: string[];
  changedCount: number;
  verdict: Pick<ReviewerVerdict, 'verdict' | 'summary'> | null;
  criteria: (ReviewerVerdict['criteria'][number] & { text: string })[];
  findings: ReviewerVerdict['findings'];
  /** `log` is the file with the whole output. */
  checks: CheckResult[];
  /** What Wave saw when it tested the row's tests. */
  proof: string[];
  /** `head` is the commit that was reviewed in that round, and `change` what the round left, reviewed or not. */
  rounds: {
    number: number;
    why: string[];
    summary: string | null;
    verdict: string | null;
    head: string | null;
    change: { anchor: string; head: string } | null;
  }[];
  pictures: ProofPicture[];
  /** The lessons that the row's agents were given, and those that it has taught. */
  lessons: GivenLesson[];
  learnt: string[];
  blocked: Denial[];
  disclosures: Disclosure[];
  notes: string[];
  followUps: FollowUp[];
  rulings: Ruling[];
  /** Commands, the most likely to help first. */
  next: string[];
}

export interface Standing {
  group: 'needs-you' | 'ready' | 'running' | 'waiting' | 'done';
  words: string;
}

export function standingOf(row: RowStatus, wave: WaveStatus): Standing {
  const state = stateInWords(row, wave);
  const groups: Partial<Record<typeof state, Standing['group']>> = {
    'needs you': 'needs-you',
    ready: 'ready',
    'nothing to do': row.landed ? 'done' : row.landing?.is === 'ready' ? 'ready' : 'waiting',
    working: 'running',
    waiting: 'waiting',
  };
  const group = awaitedAction(row, wave.rows) ? 'needs-you' : (groups[state] ?? 'done');
  const more = detail(row, wave);
  return {
    group,
    words:
      state === 'waiting' && more === 'starting'
        ? more
        : [state, more].filter(Boolean).join(state === 'waiting' ? ' ' : ': '),
  };
}

function questionOf({ stop, hold }: RowStatus, { reports, reviews }: RowRecord): RowStory['question'] {
  if (!stop)
    return hold && hold.on !== 'rows' && !hold.gate
      ? { stopId: null, reason: `${hold.on}-hold`, text: `It waits ${hold.why}`, options: [] }
      : null;
  const asked = { 'worker-question': reports.at(-1)?.report, 'reviewer-questions-blocking': reviews.at(-1)?.verdict }[
    stop.reason as string
  ];
  return {
    stopId: stop.id,
    reason: stop.reason,
    text: stop.question,
    options: asked?.questions.flatMap(({ options }) => options) ?? [],
  };
}

function nextCommands(wave: WaveStatus, row: RowStatus, possible: DecisionAction[]): string[] {
  const command = (action: string): string => decisionCommand(wave.name, row.id, action);
  if (isStoppedFromOutside(row)) return wave.next;
  const advised = awaitedAction(row, wave.rows);
  const lead = advised
    ? [command(advised)]
    : row.landing?.is === 'ready'
      ? [['wave land', wave.name, ...row.landing.with, row.id].join(' ')]
      : row.active
        ? [`wave logs ${wave.name} ${row.id} --follow`]
        : [];
  const take = possible.includes('take') && advised !== 'take' ? [`wave take ${wave.name} ${row.id}`] : [];
  const others = (['tell', 'rule', 'park'] as const).filter(
    (action) => possible.includes(action) && action !== advised,
  );
  const canRule = row.stop?.question.includes('The Reviewer wants changes');
  return [...lead, ...others.filter((action) => action !== 'rule' || canRule).map(command), ...take];
}

/** `wave` is the spine's status, for a caller that has it already. */
export function storyOf(spine: Spine, id: string, wave: WaveStatus = statusOf(spine, Date.now())): RowStory {
  const index = spine.rows.findIndex(({ spec }) => spec.id === id);
  const [{ spec, record }, row] = [spine.rows[index] as SpineRow, wave.rows[index] as RowStatus];
  const review = currentReview(record);
  const report = lastKeptReport(record);
  const possible = isOver(spine) ? [] : possibleDecisions(record, taskOf(spec));
  const rounds = Array.from({ length: record.checkout ? record.round.number : 0 }, (_, at) => {
    const own = <Item extends { iteration: number }>(items: Item[]): Item | undefined =>
      items.findLast(({ iteration }) => iteration === at + 1);
    const [reviewed, change] = [own(record.reviews), own(record.roundChanges)];
    const summary = own(record.reports)?.report.summary ?? null;
    return {
      number: at + 1,
      why: own(record.sentBackFor)?.findings ?? [],
      summary,
      verdict: reviewed?.verdict.verdict ?? null,
      head: reviewed?.head ?? null,
      change: change ? { anchor: change.anchor, head: change.head } : null,
    };
  });
  return {
    wave: wave.name,
    ...pick(row, FROM_STATUS),
    standing: standingOf(row, wave),
    question: questionOf(row, record),
    possible,
    summary: report?.summary ?? null,
    changed: record.checkout?.inspection?.changed ?? [],
    changedCount: record.checkout?.inspection?.changedCount ?? 0,
    verdict: review ? { verdict: review.verdict.verdict, summary: review.verdict.summary } : null,
    criteria:
      review?.verdict.criteria.map((grade) => ({ ...grade, text: review.criteria[grade.number - 1] ?? '' })) ?? [],
    findings: review?.verdict.findings ?? [],
    checks: (record.checkout?.checks ?? []).map((check) => ({ ...check, log: check.log && `${check.log}/output.log` })),
    proof: review?.proof ?? [],
    rounds,
    pictures: proofPicturesOf(record),
    lessons: record.lessonsGiven,
    learnt: record.learnt,
    blocked: [
      ...new Map(record.runs.flatMap(({ blocked = [] }) => blocked).map((denial) => [denial.what, denial])).values(),
    ],
    disclosures: openDisclosures(record),
    notes: [...saidTo(row), ...(report?.notes ?? []), ...(review?.verdict.notes ?? []), ...record.notices],
    followUps: record.followUps,
    rulings: record.rulings,
    ...spendingOf(record.runs),
    next: nextCommands(wave, row, possible),
  };
}
