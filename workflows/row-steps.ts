import { CancellationScope } from '@temporalio/workflow';
import type { BranchClaim } from '../activities/types.js';
import type { ReviewerVerdict, RoleName } from '../domain/agents/results.js';
import { contextOf, guidanceOf } from '../domain/briefs/parts.js';
import { sidecar } from '../domain/documents/sidecars.js';
import type { RowText } from '../domain/plan/row.js';
import { type DefectTrial, isCaught } from '../domain/planted-defects/trials.js';
import { criteriaInBrief } from '../domain/row/evidence.js';
import type { FinalEnd, Step, StepResult } from '../domain/row/routing.js';
import { inPlaceActivity } from './activities.js';
import { agentsFor, runRole } from './row-agents.js';
import { adapt, delivered, fetchWork, finish, land, publish, rebuild, restack } from './row-delivery.js';
import { callInPlace, callOn, chooseHost } from './row-hosts.js';
import { known, type RowRun } from './row-run.js';

async function readText(row: RowRun): Promise<RowText> {
  const { home, source } = row.wave;
  const request = { ref: row.ref, source };
  row.text ??= await (source.kind === 'issues' && source.store.kind !== 'markdown'
    ? row.onHome('Read the task', (a) => a.readText(request))
    : callInPlace(row, home, 'Read the task', 'readText', request));
  return row.text;
}

/** A failure is reported, and never stops the row. */
async function scribe(row: RowRun, role: RoleName): Promise<void> {
  const document = known(sidecar(row.wave.name, row.spec, row.view, role, row.view.iteration));
  const summary = `Scribe the ${role === 'worker' ? 'report' : 'verdict'}`;
  const write = () => inPlaceActivity(summary)(row.wave.home, 'scribe', document);
  const written = await CancellationScope.nonCancellable(write).catch(() => null);
  if (!written) row.errand(summary, (a) => a.scribe(document));
}

/** Gives the row a host, and that host the commits that it needs. */
export async function place(row: RowRun): Promise<void> {
  const { view, settings, grant } = row;
  if (!settings.pushes) return;
  const host = await chooseHost(row, grant?.turn.for === 'work' ? (grant.turn.seat ?? 0) : 0);
  if (view.pr) await row.patiently(() => callOn(row, host, 'Fetch its branch', (a) => a.adoptBranch(delivered(row))));
  else if (host !== row.wave.home || row.bases.length > 0) await fetchWork(row, host);
  row.record({ type: 'placed', host });
}

function claimBranch(row: RowRun): Promise<BranchClaim> {
  const { job, bases, grant, settings } = row;
  const freshFrom = grant?.turn.for === 'work' && grant.turn.fresh ? settings.defaultBranch : null;
  const request = { job, key: row.tryKey, start: settings.anchor, bases, freshFrom };
  // A fetch or a merge can take minutes.
  return freshFrom || bases.length > 1
    ? row.onHost('Make the branch', (a) => a.claimBranch(request))
    : callInPlace(row, row.host, 'Make the branch', 'claimBranch', request);
}

async function dispatch(row: RowRun, text: RowText): Promise<void> {
  const { view, settings } = row;
  const [agent] = agentsFor(row, 'worker');
  const place =
    view.branch && view.anchor
      ? { branch: view.branch, anchor: view.anchor, builtOn: view.builtOn }
      : await claimBranch(row);
  // A delivery starts at the merged work of the others, and its change is all of that.
  const { part } = row.spec;
  const gathered = part?.role === 'delivery' && !view.anchor && { anchor: part.base ?? settings.anchor, builtOn: [] };
  row.record({
    type: 'dispatched',
    ...place,
    ...gathered,
    host: row.host,
    agent,
    criteria: text.criteria.length,
  });
}

async function work(row: RowRun): Promise<StepResult | null> {
  const { view, job } = row;
  row.text = null;
  const text = await readText(row);
  await dispatch(row, text);
  if (row.spec.part?.role === 'delivery' && !view.inspection) return { of: 'gathered' };
  const [branch, anchor] = [known(view.branch), known(view.anchor)];
  const { setup, copy } = job.config.worktree;
  // With nothing to set up or take in, the Worker's own activity makes the worktree.
  if (setup.length + copy.length > 0 || view.pr)
    await row.onHost('Set up the worktree', (a) =>
      a.prepareWorktree({ job, key: row.tryKey, branch, pr: view.pr, head: view.head }),
    );

  const task = {
    job,
    text,
    branch,
    anchor,
    findings: view.findings,
    hasMail: row.grant?.turn.for === 'work' && row.grant.turn.hasMail === true,
    guidance: guidanceOf(view),
    context: contextOf(row.settings, row.spec),
  };
  const end = await runRole(row, 'worker', (call) =>
    row.onHost(`${row.spec.part?.role ?? 'Worker'}, iteration ${view.iteration}`, (a) =>
      a.runWorker({ ...task, call }),
    ),
  );
  if (end?.kind === 'result') {
    row.record({ type: 'reported', report: end.result });
    await scribe(row, 'worker');
  }
  return end && { of: 'work', end };
}

async function inspect(row: RowRun): Promise<StepResult> {
  const { view, job } = row;
  const request = {
    job,
    branch: known(view.branch),
    anchor: known(view.wantedAnchor ?? view.anchor),
    pr: view.pr,
    head: view.head,
  };
  const { inspection, anchor } = await (view.pr
    ? row.onHost('Inspect the change', (a) => a.inspect(request))
    : callInPlace(row, row.host, 'Inspect the change', 'inspect', request));
  row.record({ type: 'inspected', inspection, anchor });
  return { of: 'inspect', inspection };
}

async function check(row: RowRun): Promise<StepResult> {
  const { view, job } = row;
  const request = { job, key: row.tryKey, anchor: known(view.anchor), head: known(view.head) };
  const { verify, worktree } = job.config;
  const hasWork = job.spec.checks.length + verify.profiles.length + worktree.setup.length > 0;
  const checks = hasWork ? await row.onHost('Run the checks', (a) => a.runChecks(request)) : [];
  row.record({ type: 'checked', checks });
  return { of: 'check', checks };
}

/** Runs the Reviewer on the row's head, or on a twin of it. The brief is the same for both. */
async function runReviewer(row: RowRun, text: RowText, head: string): Promise<FinalEnd<ReviewerVerdict> | null> {
  const { view, job } = row;
  const change = {
    job,
    text,
    branch: known(view.branch),
    anchor: known(view.anchor),
    inspection: { ...known(view.inspection), head },
    checks: known(view.checks),
    report: view.reports.at(-1)?.report ?? null,
    guidance: guidanceOf(view),
    context: contextOf(row.settings, row.spec),
  };
  const summary = view.step === 'control' ? 'Reviewer, on a planted defect' : `Reviewer, iteration ${view.iteration}`;
  return runRole(row, 'reviewer', (call) => row.onHost(summary, (a) => a.runReviewer({ ...change, call })));
}

async function review(row: RowRun): Promise<StepResult | null> {
  const text = await readText(row);
  const end = await runReviewer(row, text, known(row.view.head));
  if (end?.kind === 'result') {
    row.record({ type: 'reviewed', verdict: end.result, criteria: criteriaInBrief(text.criteria) });
    await scribe(row, 'reviewer');
  }
  return end && { of: 'review', end };
}

async function control(row: RowRun): Promise<StepResult | null> {
  const { view, job } = row;
  const checks = known(view.checks).map(({ command }) => command);
  const key = `control-${view.reviews.length}`;
  const request = { job, key, anchor: known(view.anchor), head: known(view.head), checks };
  const planted = await row.onHost('Plant a defect in a copy', (a) => a.plantDefect(request));
  let result: DefectTrial = null;
  if (planted) {
    const end = await runReviewer(row, await readText(row), planted.commit);
    if (end?.kind !== 'result') return end && { of: 'control', end };
    result = { ...planted, caught: isCaught(end.result, planted) };
  }
  row.record({ type: 'controlled', control: result });
  await scribe(row, 'reviewer');
  return { of: 'control', end: { kind: 'result', result } };
}

async function amend(row: RowRun): Promise<null> {
  const request = { source: row.wave.source, row: row.spec.id, amendment: known(row.view.amendments.at(-1)) };
  await row.patiently(() => row.onHome('Write the answer into the source', (a) => a.amend(request)));
  row.text = null;
  row.record({ type: 'amended' });
  return null;
}

/** Each step journals what it found, and returns what is to be routed, if anything. */
export const STEPS: Record<Step, (row: RowRun) => Promise<StepResult | null>> = {
  amend,
  work,
  inspect,
  check,
  review,
  control,
  publish,
  rebuild,
  adapt,
  restack,
  land,
  finish,
};
