// `wave doctor`. Each check looks at one topic and returns diagnoses: fine, a warning or a fault, the last two with their
// remedy. The checks run side by side, and a check that throws becomes a fault under its topic.
import { openProject, type Project } from '../../../adapters/project/project.js';
import { redact } from '../../../adapters/system/secrets/secrets.js';
import { type Diagnosis, type DoctorFinding, faultsOf, ok, warning } from './finding.js';
import { checkDisk, checkExecutors, checkGit, checkRepository, checkWorktrees } from './machine.js';
import { checkSandbox } from './sandbox.js';
import { checkAtLogin, checkCredentials, checkDelivery, checkTemporal, checkTracker } from './services.js';
import { checkPlans, checkWaveFiles } from './sources.js';
import { checkCheckout, type TrialOptions } from './trial.js';

/** Checks everything that a wave in `dir` needs. No service is started, and the checkout is left as it is. */
export async function diagnose(dir: string = process.cwd(), options: TrialOptions = {}): Promise<DoctorFinding[]> {
  const opening = openProject(dir);
  // A project that cannot be opened is reported once, under Configuration.
  const project = await opening.catch(() => null);
  const ofProject = async (check: (project: Project) => Promise<Diagnosis[]>): Promise<Diagnosis[]> =>
    project ? check(project) : [];
  const checks: Record<string, Promise<Diagnosis[]>> = {
    Git: checkGit(dir),
    Repository: ofProject(checkRepository),
    Configuration: opening.then(({ name, warnings }) => [ok(`project ${name}`), ...warnings.map(warning)]),
    Temporal: checkTemporal(project),
    'At login': ofProject(checkAtLogin),
    Disk: ofProject(checkDisk),
    Executors: ofProject(checkExecutors),
    Sandbox: ofProject(checkSandbox),
    Credentials: checkCredentials(),
    Host: ofProject(checkDelivery),
    Tracker: ofProject(checkTracker),
    Plans: ofProject(checkPlans),
    'Wave files': ofProject(checkWaveFiles),
    Worktrees: ofProject(checkWorktrees),
  };
  const findings = Object.entries(checks).map(async ([topic, check]) => {
    const distinct = new Map((await check.catch(faultsOf)).map(({ message, status }) => [redact(message), status]));
    return [...distinct].map(([message, status]) => ({ topic, status, message }));
  });
  const found = (await Promise.all(findings)).flat();
  // The trial checkout comes last, so that it is not counted among the worktrees and is timed on a quiet machine.
  return [...found, ...(project ? await checkCheckout(project, options) : [])];
}
