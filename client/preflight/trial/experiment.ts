import { cp, lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { uniq } from 'es-toolkit';
import { amongDecoys, localServices } from '../../../adapters/processes/sandbox/local-services.js';
import type { Project } from '../../../adapters/project/project.js';
import { isSecret } from '../../../adapters/system/secrets/secrets.js';
import { clearWay, isFileBelow, readPlainFile } from '../../../adapters/system/untrusted-files.js';
import { runShell } from '../../../adapters/worktrees/make/shell.js';
import type { Workspace } from '../../../adapters/worktrees/place/place.js';
import { shellWord } from '../../../domain/base/text.js';
import type { Config } from '../../../domain/config/config.js';
import { verifyCommands } from '../../../domain/task/check-commands.js';
import { asPattern, type Suspect, withSetUp } from '../../../domain/trial/causes.js';
import { bareProbe, inPreflight } from '../anchor.js';
import { type Failure, refusedHosts } from './signs.js';

/** What one of the commands that had failed did in an experiment. */
export interface Observation {
  command: string;
  ok: boolean;
  /** The servers of this machine that it called. */
  services: string[];
  /** The other machines that it was kept from. A name may come from a file of the user's, and so is never shown. */
  hosts: string[];
  readsHistory: boolean;
}

export interface Experiment {
  project: Project;
  commit: string;
  failures: Failure[];
  suspects: Suspect[];
  signal: AbortSignal;
  /** When this aborts, the experiment ends with what it has seen. */
  outOfTime: AbortSignal;
}

const namesOf = (suspects: Suspect[], ...kinds: Suspect['kind'][]): string[] =>
  suspects.flatMap(({ kind, name }) => (kinds.includes(kind) ? name : []));

/** The configuration as it would be with the remedies. Nothing of an experiment may reach the pool. */
function withRemedies(config: Config, suspects: Suspect[]): Config {
  const copy = [...config.worktree.copy, ...namesOf(suspects, 'ignored').map(asPattern)];
  const env = [...config.sandbox.env, ...namesOf(suspects, 'variable').filter((name) => !isSecret(name))];
  return { ...config, worktree: { ...config.worktree, copy, reuse: false }, sandbox: { ...config.sandbox, env } };
}

async function layOver(root: string, dir: string, path: string): Promise<void> {
  const found = await lstat(join(root, path)).catch(() => null);
  clearWay(dir, path);
  if (found && !found.isDirectory()) await cp(join(root, path), join(dir, path), { verbatimSymlinks: true });
}

async function observe(
  workspace: Workspace,
  { commit, failures, suspects, signal, outOfTime }: Experiment,
): Promise<Observation[]> {
  const { config, place } = workspace;
  const probe = await bareProbe(workspace, commit);
  for (const path of namesOf(suspects, 'uncommitted', 'unmerged')) await layOver(place.root, probe.dir, path);
  const services = config.sandbox.enabled && process.platform === 'linux' ? localServices() : [];
  const prelude = [
    ...(namesOf(suspects, 'ci').length > 0 ? ['unset CI'] : []),
    // A token stays out even here. A test that only wants it set takes any value.
    ...namesOf(suspects, 'variable').flatMap((name) => (isSecret(name) ? `export ${name}=stand-in` : [])),
  ];
  const setup = withSetUp(config.worktree.setup, namesOf(suspects, 'setup'));
  const steps = [...setup, ...verifyCommands(config)];
  const isFailure = (command: string): boolean => failures.some((failure) => failure.command === command);
  const textAt = (path: string): string => (isFileBelow(place.scratch, path) ? readPlainFile(path) : '');
  const observations: Observation[] = [];
  for (const [index, command] of steps.entries()) {
    if (outOfTime.aborted || failures.every((failure) => observations.some((seen) => seen.command === failure.command)))
      break;
    const [calls, trace] = [join(place.scratch, `calls-${index}`), join(place.scratch, `git-${index}`)];
    const script = [...prelude, `export GIT_TRACE=${shellWord(trace)}`, command].join('\n');
    const watched = isFailure(command) && services.length > 0 ? amongDecoys(script, services, calls) : script;
    const watch = { ...workspace.watch, signal: AbortSignal.any([signal, outOfTime]) };
    const result = await runShell({ ...workspace, watch }, `experiment-${index}`, watched, probe).catch((error) =>
      outOfTime.aborted && !signal.aborted ? null : Promise.reject(error),
    );
    if (!isFailure(command)) continue;
    const called = textAt(calls).split('\n');
    observations.push({
      command,
      ok: result?.ok === true,
      services: uniq(services.map((each) => (typeof each === 'string' ? each : `localhost:${each}`))).filter((name) =>
        called.includes(name),
      ),
      hosts: result ? refusedHosts(result) : [],
      readsHistory: / git (describe|tag|log|rev-list|merge-base)\b/.test(textAt(trace)),
    });
  }
  return observations;
}

/**
 * Runs the set-up and the checks again, as far as the last that failed, in a new worktree that has the suspects. The
 * output may hold the user's secrets, so it goes with the worktree, and the caller must not show it as progress.
 */
export function runExperiment(experiment: Experiment): Promise<Observation[]> {
  const { project, suspects, signal } = experiment;
  const config = withRemedies(project.config, suspects);
  return inPreflight({ ...project, config }, signal, (workspace) => observe(workspace, experiment));
}
