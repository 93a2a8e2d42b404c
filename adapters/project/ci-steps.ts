import { posix } from 'node:path';
import { shellWord } from '../../domain/base/text.js';
import { isWorkflow, SHIPS } from '../../domain/config/ci-files.js';
import { dig, entriesOf, type Folder, keysOf, textsOf } from '../../domain/task/commands/folder.js';

/** One command of the project's CI that would mean the same on this machine. The command need not be a check. */
export interface CiStep {
  command: string;
  dir: string;
  /** Tells the step's job from the others. */
  job: string;
  /** The job starts a database or another server. */
  needsService: boolean;
}

type Line = Pick<CiStep, 'command' | 'dir'>;

const inJob = (lines: Line[], job: string, services: unknown): CiStep[] =>
  lines.map((line) => ({ ...line, job, needsService: Boolean(services) }));

const ELSEWHERE = /windows|macos|failure\(|refs\/tags|schedule/i;
const KEEPS_STATE = /^\s*(if|for|while|case|export|source|\.|pushd|\w+=\S*\s*$)(\s|$)|<</m;
const mentions = (value: unknown, pattern: RegExp): boolean => pattern.test(JSON.stringify(value ?? ''));

/** A script's commands, unless one may depend on the shell's state that another left. */
function stepsOf(script: string, dir: string, variables: unknown): Line[] {
  if (KEEPS_STATE.test(script)) return [];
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

/** A job with the values that its expressions are known to have. Of a matrix, the first entry that could run here counts. */
function withValues(job: unknown, workflow: unknown): unknown {
  const matrix = dig(job, 'strategy', 'matrix');
  const valuesOf = (context: string, name: string): unknown[] => {
    if (context === 'github') return name === 'workspace' ? ['.'] : [];
    if (context === 'env') return [dig(job, 'env', name), dig(workflow, 'env', name)];
    const path = name.split('.');
    const included = [dig(matrix, 'include')].flat().map((entry) => dig(entry, ...path));
    return [...[dig(matrix, path[0] ?? '')].flat().map((value) => dig(value, ...path.slice(1))), ...included];
  };
  const text = JSON.stringify(job ?? null).replace(
    /\$\{\{ *(matrix|env|github)\.([\w.-]+) *\}\}/g,
    (whole, context, name) => {
      const values = valuesOf(context, name).filter(
        (value) => value !== undefined && /^[\w .,:/=+-]*$/.test(String(value)),
      );
      return String(values.find((value) => !ELSEWHERE.test(String(value))) ?? values[0] ?? whole);
    },
  );
  return JSON.parse(text);
}

/** The command that a well-known action runs. */
function ofAction(step: unknown): string[] {
  if (mentions(dig(step, 'uses'), /retry/)) return textsOf(dig(step, 'with', 'command'));
  if (mentions(dig(step, 'uses'), /composer-install/)) return ['composer install --no-interaction'];
  return dig(step, 'with', 'bundler-cache') ? ['bundle install'] : [];
}

/** Reads a workflow in the format of GitHub Actions. */
function ofWorkflow(file: string, workflow: unknown): CiStep[] {
  if (!isForChanges(dig(workflow, 'on'))) return [];
  return entriesOf(dig(workflow, 'jobs')).flatMap(([name, written]) => {
    const job = withValues(written, workflow);
    const steps = dig(job, 'steps');
    const needsMore =
      dig(job, 'environment') || mentions(steps, /download-artifact/) || dig(job, 'continue-on-error') === true;
    const needsSecret = mentions([dig(job, 'env'), dig(workflow, 'env')], /secrets\.(?!GITHUB_TOKEN)/);
    if (SHIPS.test(name) || needsMore || needsSecret || !Array.isArray(steps)) return [];
    if (mentions([dig(job, 'runs-on'), dig(job, 'if')], ELSEWHERE)) return [];
    const lines = steps.flatMap((step) => {
      const setting = (key: string): string | undefined =>
        textsOf([dig(step, key), dig(job, 'defaults', 'run', key), dig(workflow, 'defaults', 'run', key)])[0];
      const isUsual = !mentions(dig(step, 'if'), ELSEWHERE) && dig(step, 'continue-on-error') !== true;
      if (!isUsual || !/^(ba)?sh\b/.test(setting('shell') ?? 'sh')) return [];
      const script = [...ofAction(step), ...textsOf(dig(step, 'run'))].join('\n');
      return stepsOf(script, setting('working-directory') ?? '.', dig(step, 'env'));
    });
    return inJob(lines, `${file} ${name}`, dig(job, 'services'));
  });
}

function ofGitLab(pipeline: unknown): CiStep[] {
  return entriesOf(pipeline).flatMap(([name, job]) => {
    const layers = [job, ...textsOf(dig(job, 'extends')).map((base) => dig(pipeline, base)), dig(pipeline, 'default')];
    const setting = (key: string): unknown =>
      layers.map((layer) => dig(layer, key)).find((value) => value !== undefined);
    const needsMore = ['environment', 'secrets', 'id_tokens', 'release', 'allow_failure'].some(setting);
    if (name.startsWith('.') || needsMore || setting('when') === 'manual' || mentions([name, setting('stage')], SHIPS))
      return [];
    const before = textsOf(setting('before_script') ?? dig(pipeline, 'before_script')).filter(
      (line) => !KEEPS_STATE.test(line),
    );
    const lines = stepsOf([...before, ...textsOf(setting('script'))].join('\n'), '.', setting('variables'));
    return inJob(lines, 'gitlab', setting('services'));
  });
}

const OTHER_SERVICES =
  /^(\.circleci\/config|\.(travis|drone|woodpecker|cirrus)|\.woodpecker\/[^/]+|\.?(bitbucket|azure)-pipelines)\.ya?ml$/;
const HOLDS_COMMANDS = /^(run|commands?|bash|(before_)?install|(\w+_)?script)$/;
const NOT_FOR_CHANGES = /^(after.*|tags|custom|definitions|services|docker|parameters)$/;

/** Reads the other services, which all keep their commands under a few keys. */
function commandsBelow(node: unknown, dir = '.', isCommand = false): Line[] {
  if (typeof node === 'string') return isCommand ? stepsOf(node, dir, {}) : [];
  if (Array.isArray(node)) {
    // The lines of one list share a shell.
    const script = textsOf(node).filter((line) => !KEEPS_STATE.test(line));
    return [...commandsBelow(script.join('\n'), dir, isCommand), ...node.flatMap((item) => commandsBelow(item, dir))];
  }
  const about = ['name', 'displayName', 'job', 'stage', 'condition'].map((key) => dig(node, key));
  const isForShipping = dig(node, 'deployment') || dig(node, 'secrets') || dig(node, 'trigger') === 'manual';
  if (isForShipping || mentions(about, SHIPS) || mentions(about, ELSEWHERE)) return [];
  const [here = dir] = textsOf([dig(node, 'working_directory'), dig(node, 'workingDirectory')]).filter(
    (path) => !/^[/~$]/.test(path),
  );
  return entriesOf(node).flatMap(([key, value]) =>
    SHIPS.test(key) || ELSEWHERE.test(key) || NOT_FOR_CHANGES.test(key)
      ? []
      : commandsBelow(value, here, HOLDS_COMMANDS.test(key)),
  );
}

export function readCiSteps(top: Folder): CiStep[] {
  const workflows = top.files.filter(isWorkflow);
  return [
    ...workflows.filter((file) => !SHIPS.test(file)).flatMap((file) => ofWorkflow(file, top.data(file))),
    ...ofGitLab(top.data('.gitlab-ci.yml')),
    ...top.files
      .filter((file) => OTHER_SERVICES.test(file) && !SHIPS.test(file))
      .flatMap((file) => inJob(commandsBelow(top.data(file)), file, dig(top.data(file), 'services'))),
  ];
}
