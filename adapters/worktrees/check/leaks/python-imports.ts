import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { execa } from 'execa';
import type { ProgramCall } from '../../../../domain/task/commands/calls.js';
import { isCheckTool, isPythonTool } from '../../../../domain/task/commands/tools.js';
import { namesIn } from '../../../system/files.js';
import { allOnPath } from '../../../system/path.js';
import { strippedEnvironment } from '../../../system/secrets/secrets.js';
import { isInAny } from '../../../system/untrusted-files.js';
import { isInUserCheckout } from './user-checkout.js';

const REMEDY =
  'Make an environment in each checkout: put `python3 -m venv .venv && .venv/bin/python -m pip install -e .` in worktree.setup, and start each check with `. .venv/bin/activate &&`. With uv: `uv sync`, and `uv run`.';
const PYTHON = /^(python[\d.]*|pip[\d.]*|py\.test|coverage|nosetests|django-admin|sphinx-build|behave|.*\.py)$/;

/** The files by which an editable install tells Python where the sources are. */
export const isEditableRecord = (name: string): boolean => /\.(pth|egg-link)$|^_+editable.*\.py$/.test(name);

export async function recordLeadsToUser(root: string, file: string): Promise<boolean> {
  const text = await readFile(file, 'utf8').catch(() => '');
  const lines = file.endsWith('.py') ? [] : text.split(/\r?\n/).filter((line) => /^(?!import\s|#)\S/.test(line));
  const quoted = [...text.matchAll(/(['"])(\/.*?)\1/g)].map(([, , path = '']) => path);
  // PyTorch's weights end in .pth too.
  return (
    !text.includes('\0') &&
    [...lines, ...quoted].some((path) => isInUserCheckout(root, resolve(dirname(file), path.trim())))
  );
}

/** The program that a call would start, if it belongs to an environment that all checkouts share. */
function sharedProgram(root: string, call: ProgramCall, hasSetUp: boolean): string | undefined {
  const active = process.env.VIRTUAL_ENV;
  const takesActive =
    /^(poetry|pdm|pipenv)$/.test(call.python ?? call.program) ||
    (call.program === 'uv' && call.args[0] === 'pip' && !call.args.includes('--python'));
  if (takesActive) return active && !isInUserCheckout(root, active) ? join(active, 'bin', 'python') : undefined;
  const isKnown = PYTHON.test(call.program) || (isPythonTool(call) && !/ruff|black|isort/.test(call.program));
  // Wave cannot see what a variable or a program of the repository starts.
  const isHidden =
    call.program.includes('$') || (/^\.?\w*\//.test(call.path) && !isAbsolute(call.path) && !isCheckTool(call));
  if (
    (!isKnown && !isHidden) ||
    (/^[^/].*\/bin\/[^/]+$/.test(call.path.replace(/^\$\w*/, 'x')) && /env/.test(call.path))
  )
    return undefined;
  if (isAbsolute(call.path)) return call.path;
  if (call.python) return isAbsolute(call.python) ? join(call.python, 'python') : undefined;
  const found = [...(isHidden ? [] : allOnPath(call.program)), ...allOnPath('python3')];
  // A PATH entry in the user's checkout is re-pointed at the row's, where only a set-up can have made it.
  const isInCheckout = (path: string): boolean => !isAbsolute(path) || isInAny([root], path);
  return hasSetUp && found[0] && isInCheckout(found[0]) ? undefined : found.find((path) => !isInCheckout(path));
}

async function editableInstall(root: string, program: string): Promise<string | undefined> {
  const beside = ['python3', 'python'].map((name) => join(dirname(program), name)).find(existsSync);
  const isInterpreter = basename(program).startsWith('python');
  const named = isInterpreter
    ? program
    : /^#!(\/\S*python[\d.]*)\s/.exec(await readFile(program, 'latin1').catch(() => ''))?.[1];
  const interpreter = named ?? beside;
  if (!interpreter) return undefined;
  // Python runs in the checkout, since pyenv chooses by folder. The folder must not be searched for `sys`.
  const { stdout = '' } = await execa(interpreter, ['-B', '-E', '-c', 'import sys; print("\\n".join(sys.path))'], {
    cwd: root,
    env: strippedEnvironment(),
    extendEnv: false,
    stdin: 'ignore',
    timeout: 20_000,
    reject: false,
  });
  for (const folder of stdout.split('\n').filter(isAbsolute))
    for (const name of (await namesIn(folder)).filter(isEditableRecord))
      if (await recordLeadsToUser(root, join(folder, name))) return join(folder, name);
  return undefined;
}

const installsProject = ({ program, args }: ProgramCall): boolean =>
  (/^(poetry|pdm)$/.test(program) && args[0] === 'install' && !args.includes('--no-root')) ||
  (args[0] === 'setup.py' && args.includes('develop')) ||
  (args.includes('install') &&
    args.some((word) => /^\.(\/|\[|$)/.test(word) && !word.endsWith('.txt')) &&
    !args.some((word) => /^(-t|--(target|prefix|python))/.test(word)));

/** Gives a function that says why a command's Python would import other sources than the row's, as a sentence's end. */
export function pythonLeakFinder(
  root: string,
  hasSetUp: boolean,
): (calls: readonly ProgramCall[]) => Promise<string | null> {
  const asked = new Map<string, string | undefined>();
  return async (calls) => {
    for (const call of calls) {
      const program = sharedProgram(root, call, hasSetUp);
      if (!program) continue;
      if (installsProject(call))
        return `would install the project into the environment of ${program}, which your checkout and all rows share. ${REMEDY}`;
      if (!asked.has(program)) asked.set(program, await editableInstall(root, program));
      // Making an environment imports nothing of the project.
      if (
        asked.get(program) &&
        !/^-m (venv|virtualenv|pip) /.test(call.args.join(' ')) &&
        !call.program.startsWith('pip')
      )
        return `would import your checkout in place of the row's: ${program} has an editable install of it, in ${asked.get(program)}. ${REMEDY}`;
    }
    return null;
  };
}
