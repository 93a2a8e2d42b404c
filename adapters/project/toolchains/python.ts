import { uniq } from 'es-toolkit';
import { shellWord } from '../../../domain/base/text.js';
import type { ProgramCall } from '../../../domain/task/commands/calls.js';
import { dig, type Folder } from '../../../domain/task/commands/folder.js';
import { isPythonTool, toolOf } from '../../../domain/task/commands/tools.js';
import { isSampleOrVendored } from '../folder.js';
import { pythonEnvironment, requirementFiles, sectionOf } from './python-environment.js';
import type { Toolchain } from './toolchain.js';

function mypyTargets(folder: Folder, settings: string): string {
  if (/^(files|packages|modules) *=/m.test(sectionOf(settings, 'mypy') + sectionOf(settings, 'tool.mypy'))) return '';
  if (folder.at('src').files.length > 0) return ' src';
  const packages = folder.files.filter((file) => /^\w+\/__init__\.py$/.test(file) && !isSampleOrVendored(file));
  return ` ${packages.map((file) => file.split('/')[0]).join(' ') || '.'}`;
}

/** The lines of a setting in a section of an INI file. */
const linesOfSetting = (section: string, name: string): string[] =>
  (new RegExp(`^${name} *[=:](.*(\n([ \t].*)?)*)`, 'm').exec(section)?.[1] ?? '')
    .split('\n')
    .flatMap((line) => line.replace(/(^|\s)#.*/, '').trim() || []);

function toxSectionsRunning(folder: Folder, tools: string[]): string[] {
  const runsTool = (section: string): boolean =>
    linesOfSetting(section, 'commands').some((line) => line.split(/\s+/).some((word) => tools.includes(word)));
  const sections = folder.read('tox.ini').split(/^\[/m);
  return sections.filter((section) => section.startsWith('testenv') && runsTool(section));
}

/** What tox installs to run one of these tools, as pip's arguments. A line for only some environments is left out. */
function toxRequirements(folder: Folder, tools: string[]): string[] {
  return toxSectionsRunning(folder, tools)
    .flatMap((section) => linesOfSetting(section, 'deps'))
    .map((line) => line.replace(/\{tox_?(inidir|root)\}\//, ''))
    .flatMap((line) => {
      const file = /^-r ?(\S+)$/.exec(line)?.[1];
      if (file) return folder.has(file) ? `-r ${shellWord(file)}` : [];
      return /^\w[^:{]*$/.test(line) ? shellWord(line) : [];
    });
}

/** flake8 would lint the environment that the set-up makes. Its flag replaces the project's setting of that name. */
function sparingEnvironment(folder: Folder, command: string): string {
  const settings = ['.flake8', 'setup.cfg', 'tox.ini'].map((file) => sectionOf(folder.read(file), 'flake8')).join('\n');
  const flagged = /--extend-exclude[= ](\S+)/.exec(command)?.[1]?.replace(/["']/g, '');
  const spared = [flagged ?? linesOfSetting(settings, 'extend[-_]exclude'), '.venv'].flat().join(',');
  return `${command} --extend-exclude=${shellWord(spared.replace(/\s*,[\s,]*/g, ','))}`;
}

export function python(folder: Folder, ci: readonly string[]): Toolchain | null {
  const hasSources = folder.files.some((file) => file.endsWith('.py') && !/^docs?\//.test(file));
  const hasManifest =
    ['pyproject.toml', 'setup.py', 'setup.cfg'].some(folder.has) || requirementFiles(folder).length > 0;
  const isTested = ci.some((step) => /^(python[\d.]* -m )?(pytest|unittest)\b/.test(step));
  if (!(hasManifest || isTested) || !(hasSources || folder.has('uv.lock') || folder.has('poetry.lock'))) return null;
  const { setup, prefix, install, requirements } = pythonEnvironment(folder);
  const manifest = folder.data('pyproject.toml');
  const settings = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'mypy.ini', '.mypy.ini'].map(folder.read).join('\n');
  const isListed = (name: string): boolean => new RegExp(`^${name}(?![\\w-])`, 'm').test(requirements);
  const uses = (name: string, ...files: string[]): boolean =>
    isListed(name) ||
    files.some(folder.has) ||
    Boolean(dig(manifest, 'tool', name)) ||
    new RegExp(`^\\[(tool:)?${name}\\]`, 'm').test(settings);
  const ruff = folder.data('ruff.toml') ?? {};
  const ruffSetting = (key: string): unknown =>
    dig(ruff, key) ?? dig(folder.data('.ruff.toml'), key) ?? dig(manifest, 'tool', 'ruff', key);

  const testFiles = folder.files.filter((file) => /(^|\/)(test_\w*|\w+_test)\.py$/.test(file));
  const testDir =
    ['tests', 'test'].find((dir) => folder.at(dir).files.length > 0) ?? (testFiles.length > 0 ? '.' : null);
  // unittest would find none of pytest's plain functions, and pass.
  const usesPytest =
    uses('pytest', 'pytest.ini', 'conftest.py', 'tests/conftest.py') ||
    toxSectionsRunning(folder, ['pytest']).length > 0 ||
    testFiles.some((file) => /^(import pytest|from pytest|(async )?def test)/m.test(folder.read(file)));
  // Django's tests need its settings, which only its own runner loads.
  const isDjango = !usesPytest && folder.read('manage.py').includes('django');
  // Where nothing installs the project, only this lets the tests import it.
  const isInstalled = dig(manifest, 'build-system') || folder.has('setup.py') || /-e |poetry/.test(setup.join(' '));
  const path = !isInstalled && folder.at('src').files.length > 0 ? 'env PYTHONPATH=src ' : '';
  const run = (module: string): string => `${prefix}${path}python -m ${module}`;
  const formats = ruffSetting('format') || folder.read('.pre-commit-config.yaml').includes('ruff-format');

  return {
    name: 'python',
    setup,
    scripts: isDjango ? [`${prefix}python manage.py test`] : [],
    tests: usesPytest
      ? [run('pytest')]
      : testDir && !isDjango
        ? [run(`unittest discover -s ${shellWord(testDir)}${folder.has(`${testDir}/__init__.py`) ? ' -t .' : ''}`)]
        : [],
    linters: [
      ...(uses('ruff', 'ruff.toml', '.ruff.toml') ? [run(`ruff check${ruffSetting('fix') ? ' --no-fix' : ''}`)] : []),
      ...(formats ? [run('ruff format --check')] : []),
      ...(uses('mypy', 'mypy.ini', '.mypy.ini') ? [run(`mypy${mypyTargets(folder, settings)}`)] : []),
    ],
    adopt(command: string, calls: ProgramCall[]): string | null {
      const fixes = (call: ProgramCall): boolean =>
        toolOf(call) === 'ruff check' && !call.args.some((word) => /^--(no-fix|diff)$/.test(word));
      if (ruffSetting('fix') && calls.some(fixes)) return null;
      if (!calls.some((call) => isPythonTool(call) || /^python[\d.]*$/.test(call.program))) return command;
      const bare = command.replace(
        /(?<=^(\w+=\S* )*)(uv|poetry|pdm|pipenv) run (--(frozen|locked|no-sync) )*(?!-)/,
        '',
      );
      const isFlake8 = /^(\w+=\S* )*(python[\d.]* -m )?flake8\b/.test(bare);
      return `${prefix}${/^\w+=/.test(bare) ? 'env ' : ''}${isFlake8 ? sparingEnvironment(folder, bare) : bare}`;
    },
    provide(calls: ProgramCall[]): string[] {
      const names = new Set(calls.filter(isPythonTool).map((call) => toolOf(call).split(' ')[0] ?? ''));
      const missing = [...names].filter((name) => name !== 'unittest' && !isListed(name));
      const wanted = uniq([...missing, ...toxRequirements(folder, missing)]);
      return missing.length > 0 ? [`${install} ${wanted.join(' ')}`] : [];
    },
  };
}
