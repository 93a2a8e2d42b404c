import { shellWord } from '../../../domain/base/text.js';
import { dig, entriesOf, type Folder, keysOf, textsOf } from '../../../domain/task/commands/folder.js';
import { isLockedBy } from '../folder.js';

/** A virtual environment in the checkout's `.venv`. A shared one would import another checkout's sources. */
export interface PythonEnvironment {
  setup: string[];
  /** Goes before a command that is to use the environment. */
  prefix: string;
  /** Goes before the names of more packages. */
  install: string;
  /** The lower-case text of the requirements that the set-up installs. */
  requirements: string;
}

const FOR_CHECKS = /^(dev(el(op(ment)?)?)?|test(s|ing)?|lint(ing)?|typ(es|ing)|type-?check(ing)?|mypy)$/;
const REQUIREMENTS = /^(requirements([-_/](base|dev|tests?|lint))?|(dev|tests?)[-_/]requirements)\.txt$/;
const ACTIVATE = '. .venv/bin/activate && ';
const PIP = '.venv/bin/python -m pip install';

export const requirementFiles = (folder: Folder): string[] => folder.files.filter((file) => REQUIREMENTS.test(file));

const forChecks = (table: unknown): string[] => keysOf(table).filter((name) => FOR_CHECKS.test(name));
const flagged = (flag: string, values: string[]): string =>
  values.map((value) => ` ${flag} ${shellWord(value)}`).join('');

/** The lines below a heading of an INI or TOML file. */
export const sectionOf = (text: string, heading: string): string =>
  text.split(/^\[/m).find((part) => part.startsWith(`${heading}]`)) ?? '';

/** The extras that setup.cfg or setup.py seems to have. pip only warns of one that is not there. */
function olderExtras(folder: Folder): string[] {
  const section = sectionOf(folder.read('setup.cfg'), 'options.extras_require');
  const call = folder.read('setup.py').split('extras_require').slice(1).join('');
  const names = [...section.matchAll(/^(\w+) *=/gm), ...call.matchAll(/["'](\w+)["']\s*:/g)];
  return names.flatMap(([, name = '']) => (FOR_CHECKS.test(name) ? name : []));
}

export function pythonEnvironment(folder: Folder): PythonEnvironment {
  const manifest = folder.data('pyproject.toml');
  const [allExtras, allGroups] = [
    dig(manifest, 'project', 'optional-dependencies'),
    dig(manifest, 'dependency-groups'),
  ];
  const [extras, groups] = [forChecks(allExtras), forChecks(allGroups)];
  const [uv, poetry] = [dig(manifest, 'tool', 'uv'), dig(manifest, 'tool', 'poetry')];
  const listed = [
    ...textsOf([dig(manifest, 'project', 'dependencies'), dig(uv, 'dev-dependencies')]),
    ...textsOf([extras.map((name) => dig(allExtras, name)), groups.map((name) => dig(allGroups, name))]),
  ];
  const text = (parts: string[]): string => parts.join('\n').toLowerCase();

  if (folder.has('uv.lock') || (uv && !folder.has('poetry.lock'))) {
    const frozen = isLockedBy(folder, 'uv.lock', 'pyproject.toml') ? ' --frozen' : '';
    const members = dig(uv, 'workspace') ? ' --all-packages' : '';
    const more =
      flagged('--extra', extras) +
      flagged(
        '--group',
        groups.filter((name) => name !== 'dev' || dig(uv, 'default-groups')),
      );
    const setup = [`uv sync${frozen}${members}${more}`];
    return { setup, prefix: 'uv run --no-sync ', install: 'uv pip install --python .venv', requirements: text(listed) };
  }
  if (folder.has('poetry.lock') || poetry) {
    const tables = entriesOf(dig(poetry, 'group'));
    const optional = tables.flatMap(([name, group]) => (dig(group, 'optional') && FOR_CHECKS.test(name) ? name : []));
    const owners = [poetry, ...tables.map(([, group]) => group)];
    const names = [...owners.map((owner) => dig(owner, 'dependencies')), dig(poetry, 'dev-dependencies')].flatMap(
      keysOf,
    );
    // Poetry would install into an environment that is active.
    const install =
      'env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true poetry install';
    const setup = [install + flagged('--with', optional) + flagged('--extras', extras)];
    return { setup, prefix: ACTIVATE, install: PIP, requirements: text([...listed, ...names]) };
  }
  const isPackage = dig(manifest, 'project') || dig(manifest, 'build-system') || folder.has('setup.py');
  const wanted = [...new Set([...extras, ...olderExtras(folder)])];
  const files = requirementFiles(folder);
  const packages =
    flagged('-r', files) +
    flagged('-e', isPackage ? [wanted.length > 0 ? `.[${wanted}]` : '.'] : []) +
    flagged('--group', groups);
  return {
    setup: [
      'python3 -m venv .venv',
      ...(groups.length > 0 ? [`${PIP} 'pip>=25.1'`] : []),
      ...(packages ? [PIP + packages] : []),
    ],
    prefix: ACTIVATE,
    install: PIP,
    requirements: text([...listed, ...files.map(folder.read)]),
  };
}
