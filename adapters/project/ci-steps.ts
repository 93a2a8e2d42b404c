import { posix } from 'node:path';
import { shellWord } from '../../domain/base/text.js';
import { isWorkflow, SHIPS } from '../../domain/config/ci-files.js';
import { dig, entriesOf, type Folder, keysOf, textsOf } from '../../domain/task/commands/folder.js';

/** One command of the project's CI that would mean the same on this machine. The command need not be a check. */
export interface CiStep {
  command: string;
  dir: string;
}

const ELSEWHERE = /windows|macos|failure\(|refs\/tags|schedule/i;
const mentions = (value: unknown, pattern: RegExp): boolean => pattern.test(JSON.stringify(value ?? ''));

/** A script's commands, unless one may depend on the shell's state that another left. */
function stepsOf(script: string, dir: string, variables: unknown): CiStep[] {
  if (/^\s*(if|for|while|case|export|source|\.|pushd|\w+=\S*\s*$)(\s|$)|<</m.test(script)) return [];
  const prefix = entriesOf(variables).map(([name, value]) => `${name}=${shellWord(String(value))} `);
  let here = posix.normalize(dir);
  return script
    .replace(/\s*\\\n\s*/g, ' ')
    .split(/\n|&&/)
    .flatMap((line) => {
      const command = line.replace(/(^|\s)#.*/, '').trim();
      const target = /^cd +(\S+)$/.exec(command)?.[1];
      if (target) here = posix.join(here, target);
      const step = { command: `${prefix.join('')}${command}`, dir: here.replace(/\/$/, '') };
      return command && !target && !/[$`|<>;&]|(^|[\s=])[/~]/.test(`${step.command} ${here}`) ? step : [];
    });
}

function isForChanges(triggers: unknown): boolean {
  const names = [...textsOf(triggers), ...keysOf(triggers)];
  const onlyTags = dig(triggers, 'push', 'tags') && !dig(triggers, 'push', 'branches');
  return names.some(
    (name) => /^(pull_request|merge_group|workflow_call)$/.test(name) || (name === 'push' && !onlyTags),
  );
}

/** Reads a workflow in the format of GitHub Actions. */
function ofWorkflow(workflow: unknown): CiStep[] {
  if (!isForChanges(dig(workflow, 'on'))) return [];
  return entriesOf(dig(workflow, 'jobs')).flatMap(([name, job]) => {
    const steps = dig(job, 'steps');
    const needsMore =
      ['environment', 'services'].some((key) => dig(job, key)) || dig(job, 'continue-on-error') === true;
    const needsSecret = mentions([dig(job, 'env'), dig(workflow, 'env')], /secrets\.(?!GITHUB_TOKEN)/);
    if (SHIPS.test(name) || needsMore || needsSecret || !Array.isArray(steps)) return [];
    if (mentions([dig(job, 'runs-on'), dig(job, 'if')], ELSEWHERE)) return [];
    return steps.flatMap((step) => {
      const setting = (key: string): string | undefined =>
        textsOf([dig(step, key), dig(job, 'defaults', 'run', key), dig(workflow, 'defaults', 'run', key)])[0];
      const isUsual = !mentions(dig(step, 'if'), ELSEWHERE) && dig(step, 'continue-on-error') !== true;
      if (!isUsual || !/^(ba)?sh\b/.test(setting('shell') ?? 'sh')) return [];
      return stepsOf(textsOf(dig(step, 'run')).join('\n'), setting('working-directory') ?? '.', dig(step, 'env'));
    });
  });
}

function ofGitLab(pipeline: unknown): CiStep[] {
  return entriesOf(pipeline).flatMap(([name, job]) => {
    const layers = [job, ...textsOf(dig(job, 'extends')).map((base) => dig(pipeline, base)), dig(pipeline, 'default')];
    const setting = (key: string): unknown =>
      layers.map((layer) => dig(layer, key)).find((value) => value !== undefined);
    const needsMore = ['environment', 'services', 'secrets', 'id_tokens', 'release', 'allow_failure'].some(setting);
    if (name.startsWith('.') || needsMore || setting('when') === 'manual' || mentions([name, setting('stage')], SHIPS))
      return [];
    const moves = textsOf(setting('before_script')).filter((line) => line.startsWith('cd '));
    return stepsOf([...moves, ...textsOf(setting('script'))].join('\n'), '.', setting('variables'));
  });
}

export function readCiSteps(top: Folder): CiStep[] {
  const workflows = top.files.filter(isWorkflow);
  return [
    ...workflows.filter((file) => !SHIPS.test(file)).flatMap((file) => ofWorkflow(top.data(file))),
    ...ofGitLab(top.data('.gitlab-ci.yml')),
  ];
}
