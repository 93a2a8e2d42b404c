// The slow checks, which come after a person's yes and before any agent is paid. They run on the commit and with the
// commands that were stated, whatever has changed since.

import { once } from 'node:events';
import type { Project } from '../../adapters/project/project.js';
import type { WavePlan } from '../../adapters/sources/plan-wave.js';
import { withLibraryDocs } from '../../adapters/sources/wave-files/context7.js';
import { step } from '../../adapters/system/steps.js';
import { hasCommitHooks } from '../../adapters/worktrees/make/hook-trial.js';
import { verifyCommands } from '../../domain/task/check-commands.js';
import type { RepositorySettings, Settings } from '../../domain/task/settings.js';
import { noProgress } from '../../worker/home/launch.js';
import { ensureTemporal } from '../../worker/server/temporal-binary.js';
import { checkoutMayFail } from '../preflight/anchor.js';
import { checkPush, refuse } from '../preflight/preflight.js';
import { missingPrograms, requireSandbox } from '../preflight/sandbox.js';
import { tryAnchor } from '../preflight/trial/try-anchor.js';
import { serverIsUp } from '../session/service.js';

interface Stated {
  project: Project;
  /** The project under the empty name, and the other repositories that rows edit. */
  repositories: Map<string, Project>;
  plan: WavePlan;
  settings: Settings;
  /** What the forge and the tracker had not answered in time for the statement. */
  lateNotes(): Promise<string[]>;
}

interface StartTrialOptions {
  allowRed?: boolean;
  progress?: (text: string) => void;
  signal: AbortSignal;
}

/** A step that cannot be called off, such as a download. An abort stops the wait for it. */
async function awaited<T>(what: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const over = new AbortController();
  const aborted = once(signal, 'abort', { signal: over.signal }).then(() => Promise.reject(signal.reason));
  return step(what, () => Promise.race([work(), aborted])).finally(() => over.abort());
}

async function tryCommands(
  project: Project,
  { config, defaultBranch: base, anchor }: RepositorySettings,
  label: string,
  { allowRed, progress, signal }: StartTrialOptions,
): Promise<void> {
  const hasCommands = config.worktree.setup.length + verifyCommands(config).length > 0;
  if (!hasCommands && !(await hasCommitHooks(project.root)) && !(await checkoutMayFail(project.root, base))) return;
  const where = label ? `${base} of ${label}` : base;
  progress?.(hasCommands ? `Trying the set-up and the checks on ${where}…` : `Trying a checkout of ${where}…`);
  const red = await step(`Working in a fresh checkout of ${where}`, () =>
    tryAnchor({ ...project, config }, anchor, { signal, where, allowRed }).catch(refuse),
  );
  if (red) progress?.(`Going on although this fails on ${where}:\n${red}`);
}

/** Refuses what could not succeed. Returns the plan with its library docs. */
export async function runTrial(
  { project, repositories, plan, settings, lateNotes }: Stated,
  { allowRed, progress = noProgress, signal = new AbortController().signal }: Partial<StartTrialOptions>,
): Promise<WavePlan> {
  for (const note of await awaited('Waiting for the forge', signal, lateNotes)) progress(note);
  for (const [label, repository] of repositories) {
    const stated = settings.repos?.[label] ?? settings;
    if (missingPrograms()) await awaited('Installing the sandbox', signal, () => requireSandbox(repository, progress));
    await awaited('Checking the right to push', signal, () => checkPush(repository, stated.anchor).catch(refuse));
    await tryCommands(repository, stated, label, { allowRed, progress, signal });
  }
  const documented = await awaited('Fetching library docs', signal, () => withLibraryDocs(project, plan));
  for (const note of documented.notes.slice(plan.notes.length)) progress(note);
  if (!(await serverIsUp())) await awaited('Installing the Temporal server', signal, () => ensureTemporal(progress));
  signal.throwIfAborted();
  return documented;
}
