import { dig, entriesOf } from '../../commands/folder.js';
import { pythonImports } from '../../commands/references.js';
import { dataOf, linesOf, linesWithout, type ManifestReader } from './settings.js';

/** Any tool may keep settings under `tool`, so all is protected but these keys for packaging. */
const PACKAGING = new RegExp(
  [
    String.raw`^tool\.(uv|flit|maturin|setuptools[_-]scm|towncrier|bumpversion|commitizen|semantic_release|cibuildwheel)$`,
    String.raw`^tool\.(poetry\.(?!build|plugins)|setuptools\.(?!cmdclass)|pdm\.(?!scripts)|hatch\.(version|metadata|build\.targets)$)`,
    String.raw`\.(deps|[\w-]*dependencies|dependency[_-]groups|extras|features)$`,
  ].join('|'),
);

export const pyproject: ManifestReader = (manifest) => {
  const data = dataOf(manifest);
  const replaced = [
    dig(data, 'project', 'scripts'),
    dig(data, 'tool', 'poetry', 'scripts'),
    dig(data, 'tool', 'uv', 'sources'),
  ]
    .flatMap(entriesOf)
    .filter(([name]) => manifest.programs.has(name));
  return {
    fixed: [
      ...entriesOf(dig(data, 'tool')).flatMap(([name, table]) => linesOf(table, `tool.${name}`, PACKAGING)),
      ...linesOf(dig(data, 'build-system', 'backend-path'), 'build-system.backend-path'),
      ...linesOf(dig(data, 'project', 'entry-points', 'pytest11'), 'project.entry-points.pytest11'),
      ...linesOf(Object.fromEntries(replaced), ''),
    ],
  };
};

export const taskToml: ManifestReader = (manifest) => ({
  fixed: linesOf(dataOf(manifest), '', /(^|\.)(deps|[\w-]*dependencies|extras)$/),
});

/** setup.cfg and tox.ini. */
export const ini: ManifestReader = ({ text }) => ({
  fixed: linesWithout(text, /^[ \t]*[#;].*/gm, /^(deps|extras|dependency_groups) *[=:].*(\n+[ \t].*)*/gm)
    .join('\n')
    .split(/^(?=\[)/m)
    .filter(
      (section) =>
        !/^\[(metadata|options|bdist|sdist|egg_info|bumpversion|versioneer)/.test(section) ||
        section.includes('pytest11'),
    )
    .flatMap((section) => linesWithout(section)),
});

const STRING = String.raw`"[^"\n]*"|'[^'\n]*'`;
/** A list or table of plain strings, under a name such as `install_requires`. */
const REQUIREMENTS = new RegExp(
  String.raw`\b\w*(require|deps|dependencies|extras|classifiers)\w*\s*=\s*[[{](${STRING}|#.*\n|[\s,:[\]{}])*[\]}],?`,
  'gi',
);

export const setupPy: ManifestReader = ({ text }) => ({
  fixed: linesWithout(
    text,
    REQUIREMENTS,
    new RegExp(String.raw`\b\w*version\w*\s*=\s*(${STRING}),?`, 'gi'),
    /^[ \t]*#.*/gm,
  ),
});

/**
 * New tests bring fixtures, which do nothing until a test asks for them. All else in a conftest.py acts on every test.
 */
export const conftest: ManifestReader = ({ text, folder, top }) => {
  const lines = linesWithout(text, /^[ \t]*#.*/gm).join('\n');
  // A statement begins in the first column, and takes its decorators along.
  const statements = lines.match(/^(@.*(\n[\s)\]}].*)*\n)*.+(\n[\s)\]}].*)*/gm) ?? [];
  // A module that knows pytest may bring hooks, or fixtures that apply themselves.
  const knowsPytest = (module: string): boolean =>
    [folder, top, top.at('src')].some((base) =>
      /pytest/.test(base.read(`${module}.py`) + base.read(`${module}/__init__.py`)),
    );
  const isImport = (statement: string): boolean =>
    /^(import|from) [\w\s.,()]+$/.test(statement) && !/pytest_[a-z]+\b(?<!asyncio)|collect_ignore/.test(statement);
  const isFixture = (statement: string): boolean =>
    /^@(pytest(_asyncio)?\.)?fixture\b(\([\w\s=,"'.[\]-]*\))?\n(async )?def (?!pytest_)/.test(statement) &&
    !/autouse|skip|xfail|exit/.test(statement);
  const isHarmless = (statement: string): boolean =>
    isFixture(statement) || (isImport(statement) && !pythonImports(statement).some(knowsPytest));
  return {
    fixed: statements.filter((one) => one && !isHarmless(one)).flatMap((one) => one.split('\n')),
    growing: statements.filter(isFixture),
  };
};
