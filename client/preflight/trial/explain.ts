import { clamp, difference, uniq } from 'es-toolkit';
import { blockedIn } from '../../../adapters/processes/run-folder.js';
import { localServices } from '../../../adapters/processes/sandbox/local-services.js';
import type { Project } from '../../../adapters/project/project.js';
import { checksOutsideCi } from '../../../adapters/project/propose.js';
import { changeSuspects, isolationSuspects } from '../../../adapters/project/suspects.js';
import { plainStep } from '../../../adapters/system/steps.js';
import { messageOf } from '../../../domain/base/errors.js';
import { verifyCommands } from '../../../domain/task/check-commands.js';
import {
  type Cause,
  causeOfService,
  causesOfSuspects,
  type Explanation,
  hostOfFailedDownload,
  type Suspect,
} from '../../../domain/trial/causes.js';
import { narrow } from '../../../domain/trial/narrow.js';
import { type Observation, runExperiment } from './experiment.js';
import { type Failure, outputOf, refusedHosts, signsOf, timedOut } from './signs.js';

interface FailedTrial {
  project: Project;
  commit: string;
  branch: string;
  failures: Failure[];
  /** The worktree, unless the set-up failed in the pool. */
  dir: string | undefined;
  seconds: number;
  signal: AbortSignal;
}

const MOST_EXPERIMENTS = 14;
/** A command that failed at once may take minutes to pass. One that hung is only watched for what it waits on. */
const secondsFor = ({ failures, seconds }: FailedTrial): number =>
  failures.every(timedOut) ? Math.min(seconds, 60) : clamp(4 * seconds, 180, 900);

/** How much further the commands got than in the trial, as items to compare. */
function progressOf(observations: Observation[], failures: Failure[]): string[] {
  const known = failures.flatMap(refusedHosts);
  return observations.flatMap(({ command, ok, services, hosts }) =>
    ok ? `passes ${command}` : [...services, ...difference(hosts, known)],
  );
}

/** The port of a server that a command's output calls for, if no server of this machine has it. */
function absentPort({ adds = [] }: Cause): string | undefined {
  const port = /^localhost:(\d+)$/.exec(adds[0]?.[2] ?? '')?.[1];
  return process.platform === 'linux' && !localServices().includes(Number(port)) ? port : undefined;
}

async function investigate(trial: FailedTrial): Promise<Explanation> {
  const { project, commit, branch, failures } = trial;
  const outOfTime = AbortSignal.timeout(Math.ceil(secondsFor(trial) * 1000));
  let tries = 0;
  const attempt = (suspects: Suspect[]): Promise<Observation[]> =>
    plainStep(`Finding out why it failed (try ${++tries})`, () => runExperiment({ ...trial, suspects, outOfTime }));

  const output = (await Promise.all(failures.map(outputOf))).join('\n');
  let suspects = await isolationSuspects(project, commit, output, trial.dir);
  // A test may print such a line on purpose. Maven and Gradle download while they check.
  const downloads = ({ command }: Failure): boolean =>
    project.config.worktree.setup.includes(command) || /\b(mvn|gradle)w?\b/.test(command);
  const failedHost = failures.every(downloads) ? hostOfFailedDownload(output) : undefined;
  // Only the user's own settings could make a registry deliver, and a further try at a silent one takes minutes.
  const isBlocked = failures.some(({ log }) => blockedIn(log).length > 0);
  if (failedHost && !isBlocked && !suspects.some(({ kind }) => kind === 'ignored' || kind === 'variable'))
    return { causes: [], remarks: [], isComplete: true, failedHost };
  let seen = await attempt(suspects);
  // These come second, since work in progress may be broken, and without CI a test runner may never end.
  if (progressOf(seen, failures).length === 0 && !outOfTime.aborted) {
    suspects = [{ kind: 'ci', name: 'CI' }, ...(await changeSuspects(project.root, commit)), ...suspects];
    seen = await attempt(suspects);
  }
  const isComplete = !outOfTime.aborted;
  const goal = progressOf(seen, failures);
  const needed = await narrow(goal.length > 0 ? suspects : [], async (some) => {
    if (outOfTime.aborted || tries >= MOST_EXPERIMENTS) return null;
    const reaches = difference(goal, progressOf(await attempt(some), failures)).length === 0;
    return reaches || (outOfTime.aborted ? null : false);
  });

  const causes = causesOfSuspects(needed.items, branch);
  const remarks = needed.isExact ? [] : ['Wave could not narrow that down in time, so less may be enough.'];
  const outsideCi = await checksOutsideCi(project.root, verifyCommands(project.config));
  for (const failure of failures) {
    const { ok, services = [], readsHistory = false } = seen.find(({ command }) => command === failure.command) ?? {};
    if (ok && needed.items.length === 0)
      remarks.push(`\`${failure.command}\` passed in a later try, so it fails only now and then.`);
    if (ok) continue;
    if (outsideCi.includes(failure.command))
      remarks.push(
        `Your CI does not seem to run \`${failure.command}\`. If it need not pass, delete it from verify.profiles.`,
      );
    causes.push(...services.map(causeOfService));
    for (const sign of await signsOf(project, failure, readsHistory)) {
      const port = absentPort(sign);
      if (port) remarks.push(`No server of this machine listens on port ${port}. If the tests need one, start it.`);
      else if (!services.includes(sign.adds?.[0]?.[2] ?? '')) causes.push(sign);
    }
  }
  return { causes, remarks: uniq(remarks), isComplete, failedHost };
}

/** Finds out whether the commands failed for something that Wave's isolation took away. */
export function explain(trial: FailedTrial): Promise<Explanation> {
  // A search that breaks, as on a file that cannot be copied, must not hide the failure itself.
  return investigate(trial).catch((error) => {
    trial.signal.throwIfAborted();
    return { causes: [], remarks: [`The search for the cause failed: ${messageOf(error)}`], isComplete: false };
  });
}
