// One set-up can serve many commits only if what it leaves does not depend on the sources. A wrong yes has the checks
// run on a stale build, and a wrong no only costs time, so whatever is not known to install counts as a build.

import { posix } from 'node:path';
import { callsOf, type ProgramCall } from '../../domain/task/commands/calls.js';
import { dig, type Folder } from '../../domain/task/commands/folder.js';
import { LIFE_CYCLE, membersOf, scriptsOf } from '../../domain/task/commands/packages.js';
import { flagValue, operands } from '../../domain/task/commands/shell-words.js';
import { doesWork, spelled } from '../../domain/task/commands/tools.js';
import { openFolder } from './folder.js';

const PACKAGE_FOLDER = /^(--(prefix|dir|cwd|directory|project)|-C)$/;
/** `enable` is corepack's. */
const HARMLESS =
  /^(true$|set |export |husky|simple-git-hooks|lefthook|patch-package|only-allow|is-ci|manypkg check|git config|playwright install|node \.husky\/|enable( (pnpm|yarn))?$)/;
const FETCHES = /^(cargo fetch|go mod download|python[\d.]* -m venv|uv venv)( |$)/;
const INSTALLS_PACKAGES = /^(npm (ci|i|install)|(pnpm|bun) (i|install)|yarn( install)?)$/;
const INSTALLS_PYTHON = /^((python[\d.]* -m |uv )?pip[\d.]* install|uv sync|poetry install)( |$)/;
const COMPILES = /maturin|meson|scikit.build|setuptools.rust|cython|ext.modules|pybind11|mypyc/i;

function buildsOnInstall(folder: Folder, manager: string): boolean {
  const calls = LIFE_CYCLE.filter((name) => scriptsOf(folder).has(name)).flatMap((name) =>
    callsOf(folder, `npm run ${name}`),
  );
  // These dependencies copy a folder of the repository into node_modules, where it would go stale.
  const copies = manager !== 'npm' && /"file:(?![^"]*\.tgz")|"injected"\s*:\s*true/.test(folder.read('package.json'));
  const works = (call: ProgramCall): boolean =>
    call.program === 'cp' || (doesWork(call) && !HARMLESS.test(spelled(call)));
  return copies || folder.has('binding.gyp') || calls.some(works);
}

const compiles = (folder: Folder): boolean =>
  COMPILES.test(JSON.stringify(dig(folder.data('pyproject.toml'), 'build-system') ?? '') + folder.read('setup.py'));

/** Whether pip would build or copy a package of the repository's own. An editable install stays the sources themselves. */
function copiesPackage(folder: Folder, words: readonly string[], within: readonly string[] = []): boolean {
  return words.some((word, index) => {
    const [flag = '', path] = [words[index - 1], word.replace(/\[.*/, '')];
    const isLocal = ['pyproject.toml', 'setup.py'].some(folder.at(path).has);
    if (/^(-e|--editable)$/.test(flag)) return compiles(folder.at(path));
    if (!/^(-r|--requirement)$/.test(flag)) return isLocal || /^(file:|\.\.?(\/|$)|--requirement=|-r\S)/.test(word);
    const file = posix.join(posix.dirname(within.at(-1) ?? '.'), word);
    const text = folder.read(file);
    // What cannot be read may name anything. PowerShell saves UTF-16.
    if (!folder.has(file) || text.includes('\0')) return true;
    const listed = text.replace(/#.*/g, '').match(/\S+/g) ?? [];
    return !within.includes(file) && copiesPackage(folder, listed, [...within, file]);
  });
}

function buildsPython(folder: Folder, call: ProgramCall): boolean {
  if (spelled(call).includes('pip')) return copiesPackage(folder, call.args.slice(call.args.indexOf('install') + 1));
  const tool = dig(folder.data('pyproject.toml'), 'tool');
  const sources = JSON.stringify([dig(tool, 'uv', 'sources'), dig(tool, 'poetry')]);
  const copies = (sources.match(/\{[^{}]*"path":[^{}]*\}/g) ?? []).some(
    (one) => !/"(editable|develop)":true/.test(one),
  );
  return copies || compiles(folder) || call.args.includes('--no-editable');
}

/** As in `test -e .env || cp .env.example .env`. The pool sees the one file that this depends on. */
function copiesSample(top: Folder, { program, args, dir }: ProgramCall): boolean {
  const [from = '', ...to] = operands(args);
  return /^(test|\[+)$/.test(program) || (program === 'cp' && top.at(dir).has(from) && to.length === 1);
}

function installs(top: Folder, call: ProgramCall): boolean {
  const folder = top.at(call.dir).at(flagValue(call.args, PACKAGE_FOLDER) ?? '.');
  if (INSTALLS_PACKAGES.test([call.program, ...operands(call.args, PACKAGE_FOLDER)].join(' ')))
    return ![folder, ...membersOf(folder)].some((each) => buildsOnInstall(each, call.program));
  if (INSTALLS_PYTHON.test(spelled(call))) return !buildsPython(folder, call);
  return FETCHES.test(spelled(call)) || HARMLESS.test(spelled(call));
}

/** Whether the set-up installs something, and does nothing else. Only files are read: nothing of the project's is run. */
export function onlyInstallsIn(top: Folder, setup: readonly string[]): boolean {
  if (setup.some((command) => /WAVE_|>(?!\s*(&|\/dev\/null))/.test(command.replace(/'[^']*'/g, '')))) return false;
  const calls = setup.flatMap((command) => callsOf(top, command)).filter((call) => !copiesSample(top, call));
  return calls.some((call) => !HARMLESS.test(spelled(call))) && calls.every((call) => installs(top, call));
}

export const onlyInstalls = async (root: string, setup: readonly string[]): Promise<boolean> =>
  setup.length > 0 && onlyInstallsIn(await openFolder(root), setup);
