import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { lockFileAt } from '../../../domain/task/dependencies/lock-files.js';
import { mergeManifest } from '../../../domain/task/dependencies/manifests.js';

type Versions = Record<string, number>;
const each = (versions: Versions, line: (name: string, version: number) => string, between = '') =>
  Object.keys(versions)
    .sort()
    .map((name) => line(name, versions[name]))
    .join(between);
const quoted = (name: string, version: number) => `"${name}>=${version}"`;

/** Each file as its own tool writes these dependencies. */
const FORMATS: Record<string, (versions: Versions) => string> = {
  'package.json': (versions) => {
    const dependencies = JSON.parse(`{${each(versions, (name, version) => `"@x/${name}": "^${version}"`, ',')}}`);
    return `${JSON.stringify({ name: 'a', dependencies, scripts: { test: 'a "b" // {' } }, null, '\t')}\n`;
  },
  'pnpm-workspace.yaml': (versions) => `catalog:\n${each(versions, (name, version) => `  ${name}: ^${version}\n`)}`,
  'a/Cargo.toml': (versions) =>
    `[package]\nname = "a" # it's [ours]\n\n[dependencies]\n${each(versions, (name, version) => `${name} = { version = "${version}", features = ["x"] }\n`)}\n[[bin]]\nname = "b"\n`,
  'tables/Cargo.toml': (versions) =>
    `[package]\n${each(versions, (name, version) => `\n[dependencies.${name}]\nversion = "${version}"\n`)}`,
  'pyproject.toml': (versions) =>
    `[project]\ndependencies = [\n    # Needed\n${each(versions, (name, version) => `    ${quoted(name, version)},  # why\n`)}]\n`,
  'inline/pyproject.toml': (versions) => `[dependency-groups]\ndev = [${each(versions, quoted, ', ')}]\n`,
  'poetry/pyproject.toml': (versions) =>
    `[tool.poetry.group.dev.dependencies]\n${each(versions, (name, version) => `${name} = "^${version}"\n`)}`,
  'requirements-dev.txt': (versions) =>
    `# Pinned\n${each(versions, (name, version) => `${name}[x]==${version} \\\n    --hash=sha256:${version}\n`)}`,
  'go.mod': (versions) => {
    const lines = each(versions, (name, version) => `\tx.test/${name} v1.${version}.0\n`);
    return `module a\n\ngo 1.21\n\nrequire ${Object.keys(versions).length > 1 ? `(\n${lines})\n` : lines.slice(1)}`;
  },
  Gemfile: (versions) =>
    `source "x"\n\ngroup :test do\n${each(versions, (name, version) => `  gem "${name}", "~> ${version}"\n`)}end\n`,
  'pom.xml': (versions) =>
    `<?xml version="1.0"?>\n<project xmlns="x">\n  <!-- <a> -->\n  <dependencies>\n${each(versions, (name, version) => `    <dependency>\n      <groupId>x</groupId>\n      <artifactId>${name}</artifactId>\n      <version>${version}</version>\n    </dependency>\n`)}  </dependencies>\n</project>\n`,
  'build.gradle': (versions) =>
    `plugins { id 'java' }\n\ndependencies {\n${each(versions, (name, version) => `    implementation group: 'x', name: '${name}', version: '${version}'\n`)}}\n`,
  'build.gradle.kts': (versions) =>
    `dependencies {\n${each(versions, (name, version) => `    implementation("x:${name}:${version}") { isTransitive = false }\n`)}}\n`,
};

describe.each(Object.entries(FORMATS))('%s', (path, write) => {
  test('merges to what its tool would write, unless the sides disagree about a dependency', () => {
    // 0 stands for no such dependency, and null for no change.
    const version = fc.nat(2);
    const change = fc.option(version, { freq: 2 });
    const history = fc.array(fc.tuple(version, change, change), { minLength: 4, maxLength: 4 });
    const saved = fc.constantFrom(
      (text) => text,
      (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    );
    const property = fc.property(history, saved, (rows, save) => {
      const states = rows.map(([base, ours, theirs]) => [base, ours ?? base, theirs ?? base]);
      const file = (pick: (state: number[]) => number) =>
        save(
          write({
            c: 1,
            ...Object.fromEntries(states.map((state, at) => ['abde'[at], pick(state)]).filter(([, v]) => v)),
          }),
        );
      const [base, ours, theirs] = [0, 1, 2].map((side) => file((state) => state[side]));
      const disagree = states.some((state) => new Set(state).size === 3);
      expect(mergeManifest(path, { base, ours, theirs })).toBe(
        disagree ? null : file(([base, ours, theirs]) => (ours === base ? theirs : ours)),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

const json = (value: object) => JSON.stringify({ name: 'a', ...value }, null, 2);
const go = (...blocks: string[]) => `module a\n${blocks.map((block) => `\nrequire ${block}\n`).join('')}`;

test.each([
  [
    'both begin the list',
    'package.json',
    [{}, { dependencies: { b: '1' } }, { dependencies: { a: '1' } }, { dependencies: { a: '1', b: '1' } }].map(json),
  ],
  [
    'each begins a list',
    'package.json',
    [
      {},
      { devDependencies: { b: '1' } },
      { dependencies: { a: '1' } },
      { dependencies: { a: '1' }, devDependencies: { b: '1' } },
    ].map(json),
  ],
  [
    'one package goes into two lists',
    'package.json',
    [{}, { devDependencies: { a: '1' } }, { dependencies: { a: '2' } }].map(json),
  ],
  ['both add a script', 'package.json', [{}, { scripts: { a: 'a' } }, { scripts: { b: 'b' } }].map(json)],
  ['both edit a statement', 'build.gradle', ["version = '1'\n", "version = '2'\n", "version = '3'\n"]],
  ['one package has two spellings', 'requirements.txt', ['', 'Foo_Bar==1\n', 'foo-bar==2\n']],
  ['the last line has no end', 'requirements.txt', ['a', 'a\nc', 'a\nb', 'a\nb\nc']],
  ['each entry has a comment', 'requirements.txt', ['', '# Y\nb\n', '# Z\na\n', '# Y\nb\n# Z\na\n']],
  ['the file is not UTF-8', 'requirements.txt', ['# \uFFFD\n', '# \uFFFD\na\n', '# \uFFFD\nb\n']],
  ['the file is nested past any use', 'package.json', ['', '['.repeat(100_000), '{}']],
  [
    'both need a module indirectly',
    'go.mod',
    [go(), go('x v1.10.0 // indirect'), go('x v1.9.0 // indirect'), go('x v1.10.0 // indirect')],
  ],
  [
    'one needs directly what the other does not',
    'go.mod',
    [go(), go('a v1.0.0', 'x v1.0.0 // indirect'), go('x v1.0.0'), go('(\n\ta v1.0.0\n\tx v1.0.0\n)')],
  ],
])('%s, in %s', (_, path, [base, ours, theirs, merged = null]) => {
  expect(mergeManifest(path, { base, ours, theirs })).toBe(merged);
});

test.each([
  [
    'uv.lock',
    (name, version) =>
      `[[package]]\nname = "${name}"\nversion = "1.${version}"\n\n[package.metadata]\nof = ${version}\n`,
  ],
  [
    'Cargo.lock',
    (name, version) => `[[package]]\nname = "${name}"\nversion = "1.${version}"\nchecksum = "${version}"\n`,
  ],
  ['yarn.lock', (name, version) => `${name}@^1:\n  version "1.${version}"\n  resolved "${version}"\n`],
])('a draft of %s keeps what each side added, upgraded or may still need', (name, entry) => {
  const [base, ours, theirs, merged] = [
    { a: 1, b: 1, c: 1 },
    { a: 2, b: 1, d: 9, e: 1 },
    { a: 1, b: 2, c: 1, d: 10, f: 1 },
    { a: 2, b: 2, c: 1, d: 10, e: 1, f: 1 },
  ].map((versions) => `# Made by a tool\n\n${each(versions, entry, '\n')}`);
  expect(lockFileAt(name).draft({ base, ours, theirs })).toBe(merged);
});

test('only a Yarn that knows `--mode` is given it', () => {
  const heads = ['# yarn lockfile v1', '__metadata:\r\n  version: 4', '__metadata:\n  version: 8'];
  expect(heads.map((head) => lockFileAt('yarn.lock').command(`${head}\n`).includes('--mode'))).toEqual([
    false,
    false,
    true,
  ]);
});
