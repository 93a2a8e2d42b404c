import { CancellationScope } from '@temporalio/workflow';
import { givenTitle } from '../../domain/agents/commit-subject.js';
import {
  OPTIONAL_STEP_NAMES,
  OPTIONAL_STEPS,
  type OptionalStepName,
} from '../../domain/agents/optional-steps/steps.js';
import type { ReviewerVerdict, RoleName } from '../../domain/agents/results.js';
import { admittedKeys } from '../../domain/row/consent.js';
import { correctionOf } from '../../domain/row/corrections.js';
import { adaptationOf, ownAdaptationAt } from '../../domain/row/delivery-moves.js';
import { claimOf, noOriginal } from '../../domain/row/nothing-to-do.js';
import { hadPlaceholderWorker } from '../../domain/row/position.js';
import { proofPicturesOf } from '../../domain/row/proof-pictures.js';
import type { Checkout } from '../../domain/row/record.js';
import { pointsOf } from '../../domain/row/remarks.js';
import type { FinalEnd, StepResult } from '../../domain/row/routes.js';
import type { Checked, Committed, Inspected } from '../../domain/row/steps.js';
import { expectedChecks } from '../../domain/task/check-commands.js';
import { allPassed, criteriaInBrief } from '../../domain/task/evidence.js';
import type { RowText } from '../../domain/task/plan-row.js';
import { descriptionOf } from '../../domain/views/documents/pull-request.js';
import { sidecar } from '../../domain/views/documents/sidecars.js';
import { updateOf } from '../../domain/wave/row-update.js';
import { inPlaceActivity } from '../common/activities.js';
import { runAgent } from './agents.js';
import { fetchWork } from './hosts.js';
import { recall } from './lessons.js';
import {
  dispatch,
  hearRemarks,
  mergeOthersIn,
  rebuildOnBlockers,
  setUpWorktree,
  writeAnswerIntoSource,
} from './prepare.js';
import type { RowRun } from './row-run.js';
import { takeStep } from './step.js';

/** From the task to an approved commit. A step that finds a fault sends the row back to `work`, once. */
export async function produce(row: RowRun): Promise<void> {
  // These three steps are due only after an answer, a change to the row's blockers, or a clash in the merge queue.
  await takeStep(row, 'amend', writeAnswerIntoSource);
  await takeStep(row, 'rebuild', rebuildOnBlockers);
  await takeStep(row, 'adapt', mergeOthersIn);

  await takeStep(row, 'work', runWorker);
  await takeStep(row, 'inspect', inspectCommit);
  await takeStep(row, 'compare', findOriginal);
  await takeStep(row, 'check', runChecks);
  await takeStep(row, 'review', runReviewer);
  for (const name of OPTIONAL_STEP_NAMES) await takeStep(row, name, (_, change) => runOptionalStep(row, name, change));
}

async function runWorker(row: RowRun, existing: Checkout | null): Promise<StepResult | null> {
  const text = await row.readText('afresh');
  const { branch, anchor } = await dispatch(row, existing, text);
  if (row.recipe.delivery.as === 'gathering' && !existing?.inspection) return { of: 'gathered' };
  await setUpWorktree(row, branch);
  await hearRemarks(row);

  const { findings, number } = row.record.round;
  const task = {
    lastReport: row.report,
    lessons: await recall(row, text),
    mentions: row.slot.workTurn?.mentions,
    points: pointsOf(row.record).map((point) => point.text),
    description: row.pr ? descriptionOf(row.record.reports) : null,
    failedRuns: row.record.round.failedRuns,
    branch,
    anchor,
    findings,
    hasMail: row.slot.workTurn?.hasMail === true,
  };
  const end = await runAgent(row, 'worker', (call) =>
    row.onHost(`${row.recipe.role}, iteration ${number}`, (a) => a.runWorker({ ...row.briefing(text), ...task, call })),
  );
  if (end?.kind === 'result') {
    row.write({ type: 'reported', report: end.result });
    await scribe(row, 'worker');
    // A row that starts while this one is reviewed must know what was said of it.
    if (row.record.mentions.length) await row.tellWave({ ...updateOf(row.record), phase: 'working' });
  }
  return end && { of: 'work', end };
}

/** Commits what the Worker left, and reads the change from git. The Worker's word is not taken for it. */
async function inspectCommit(row: RowRun, { branch, anchor: named }: Checkout): Promise<StepResult> {
  // An anchor that an operator has named stays where it is.
  const base = named === row.record.checkout?.anchor ? row.settings.defaultBranch : null;
  const request = {
    exempt: row.settings.confirmed?.[row.spec.id],
    admitted: admittedKeys(row.record),
    byPlaceholder: hadPlaceholderWorker(row.record),
    job: row.job,
    branch,
    anchor: named,
    pr: row.pr,
    mustBeAt: ownAdaptationAt(row.record),
    report: row.report,
    title: givenTitle(row.record.reports),
    base,
  };
  const { inspection, anchor, upstream } = await row.onHost('Inspect the change', (a) => a.inspect(request));
  row.write({ type: 'inspected', inspection, anchor, upstream, claim: claimOf(row.record, row.task, inspection) });
  return { of: 'inspect', inspection };
}

/** Finds the commit on which a duplicate's claim is checked: its own start, with the original's change. */
async function findOriginal(row: RowRun, { branch, anchor }: Committed): Promise<StepResult | null> {
  const [named, of] = [row.slot.workTurn?.original, row.record.claim?.of ?? ''];
  if (named && 'objection' in named) return { of: 'wave', objection: named.objection };
  if (named && row.settings.pushes) await fetchWork(row, row.host);
  const request = {
    job: row.job,
    branch,
    anchor,
    base: row.settings.defaultBranch,
    original: named ?? { of, url: row.record.claim?.pr?.url },
  };
  const found = await row.onHost('Find its original', (a) => a.findOriginal(request));
  if (!found) {
    const why = `"${of}" is neither another row of this wave nor an open PR from a branch of this repository`;
    return { of: 'wave', objection: noOriginal('', why) };
  }
  row.write({ type: 'compared', ...found, rows: named ? [named.row] : [] });
  return null;
}

async function runChecks(row: RowRun, { branch, anchor, inspection, ...own }: Inspected): Promise<StepResult> {
  const { job, tryKey: key } = row;
  const { claim } = row.record;
  const head = claim?.commit ?? own.head;
  const { verify, worktree } = job.config;
  // No changed file chooses the checks of a claim, so they are those that the task could have affected.
  const also = [...(row.record.round.fit?.checks ?? []), ...(claim ? expectedChecks(job.config, job.spec) : [])];
  const hasWork = also.length + job.spec.checks.length + verify.profiles.length + worktree.setup.length > 0;
  const push = row.settings.pushes && !claim ? { branch, commit: head, expected: row.pr?.head ?? null } : undefined;
  const checks =
    hasWork || push
      ? await row.onHost('Run the checks', (a) => a.runChecks({ job, key, anchor, head, also, push }))
      : [];
  const commands = checks.map(({ command }) => command);
  const isProvable = job.config.review.proveTests && inspection.testsAndCode && checks.length > 0 && allPassed(checks);
  const proof = isProvable
    ? await row.onHost('Test its tests', (a) => a.proveTests({ job, key, anchor, head, commands }))
    : undefined;
  row.write({ type: 'checked', checks, proof });
  return { of: 'check', checks };
}

async function runReviewer(row: RowRun, change: Checked): Promise<StepResult | null> {
  const task = await row.readText();
  // What people asked for on the PR is graded like a criterion.
  const points = pointsOf(row.record).map(
    (point) => `It deals with, or soundly answers, what was said on the PR by ${point.text}`,
  );
  const text = { ...task, criteria: [...task.criteria, ...points] };
  const end = await askReviewer(row, change, text, `Reviewer, iteration ${row.record.round.number}`);
  if (end?.kind === 'result') {
    const correctedBy = correctionOf(row.record, text) ?? undefined;
    row.write({ type: 'reviewed', verdict: end.result, criteria: criteriaInBrief(text.criteria), correctedBy });
    await scribe(row, 'reviewer');
  }
  return end && { of: 'review', end };
}

async function runOptionalStep(row: RowRun, name: OptionalStepName, change: Checked): Promise<StepResult | null> {
  const { labels, role, outcomeOf } = OPTIONAL_STEPS[name];
  const { anchor, head } = change;
  const checks = change.checks.map(({ command }) => command);
  const request = { job: row.job, step: name, key: `${name}-${row.record.reviews.length}`, anchor, head, checks };
  const prepared = await row.onHost(labels.preparing, (a) => a.prepareOptionalStep(request));
  let outcome: unknown = null;
  if (prepared) {
    const end = await askReviewer(row, { ...change, head: prepared.commit }, await row.readText(), labels.running);
    if (end?.kind !== 'result') return end && { of: name, end };
    outcome = outcomeOf(prepared, end.result);
  }
  row.write({ type: 'optional-step-ended', step: name, outcome });
  await scribe(row, role);
  return { of: name, end: { kind: 'result', result: outcome } };
}

async function askReviewer(
  row: RowRun,
  { branch, anchor, head, inspection, checks, proof }: Checked,
  text: RowText,
  summary: string,
): Promise<FinalEnd<ReviewerVerdict> | null> {
  const { claim } = row.record;
  const task = {
    claim,
    lessons: await recall(row, text),
    isCorrected: correctionOf(row.record, text) !== null,
    proofPictures: proofPicturesOf(row.record),
    sentBackFor: row.record.round.findings,
    branch,
    anchor,
    inspection: { ...inspection, head: claim?.commit ?? head },
    checks,
    report: row.report,
    adaptation: claim ? undefined : adaptationOf(row.record),
    proof,
    unpublished: claim || head === row.pr?.head ? undefined : head,
  };
  return runAgent(row, 'reviewer', (call) =>
    row.onHost(summary, (a) => a.runReviewer({ ...row.briefing(text), ...task, call })),
  );
}

/** Saves the agent's result as a file the moment it exists. A failure is reported, and never stops the row. */
async function scribe(row: RowRun, role: RoleName): Promise<void> {
  const document = sidecar(row.wave.name, row.spec, row.record, role, row.record.round.number);
  if (!document) return;
  const summary = `Scribe the ${role === 'worker' ? 'report' : 'verdict'}`;
  const write = () => inPlaceActivity(summary)(row.wave.home, 'scribe', document);
  const written = await CancellationScope.nonCancellable(write).catch(() => null);
  if (!written) row.errand(summary, (a) => a.scribe(document));
}
