// The corpus's Worker and Reviewer. The Worker adds a comment to a source file, and a dependency in the project's own way.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const { WAVE_ROLE, WAVE_TASK, WAVE_RESULT } = process.env;
const task = JSON.parse(readFileSync(WAVE_TASK, 'utf8'));
const [source, dependency] = [...task.body.matchAll(/`([^`]+)`/g)].map(([, word]) => word);

const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const run = (program, ...args) => execFileSync(program, args, { stdio: 'inherit' });

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function edit(path, pattern, replacement) {
  if (!pattern.test(read(path))) throw new Error(`Found no place for ${dependency} in ${path}.`);
  write(path, read(path).replace(pattern, replacement));
}

function addNodePackage() {
  const { packageManager = '', workspaces } = JSON.parse(read('package.json'));
  const uses = (name, ...locks) => packageManager.startsWith(name) || locks.some(existsSync);
  if (uses('pnpm', 'pnpm-lock.yaml')) return run('pnpm', 'add', '--ignore-workspace-root-check', '-D', dependency);
  if (uses('bun', 'bun.lock', 'bun.lockb')) return run('bun', 'add', '-D', dependency);
  const atRoot = workspaces && !existsSync('.yarnrc.yml') ? ['-W'] : [];
  return uses('yarn', 'yarn.lock')
    ? run('yarn', 'add', ...atRoot, '-D', dependency)
    : run('npm', 'i', '-D', dependency);
}

function addPythonPackage() {
  if (existsSync('uv.lock')) return run('uv', 'add', dependency);
  if (existsSync('poetry.lock')) return run('poetry', 'add', dependency);
  run('.venv/bin/python', '-m', 'pip', 'install', dependency);
  const requirements = readdirSync('.').find((name) => /requirements.*\.txt$/.test(name));
  if (requirements) return edit(requirements, /\n*$/, `\n${dependency}\n`);
  if (/^dependencies = \[/m.test(read('pyproject.toml')))
    return edit('pyproject.toml', /^dependencies = \[/m, `$&\n    "${dependency}",`);
  return edit('pyproject.toml', /^\[project\]$/m, `$&\ndependencies = [\n    "${dependency}",\n]`);
}

// Go and Cargo get a package inside the repository, so that a machine without their registries can run the corpus.
function addGoModule() {
  const module = `example.com/${dependency}`;
  write(`third_party/${dependency}/go.mod`, `module ${module}\n`);
  write(`third_party/${dependency}/doc.go`, `// Package ${dependency} is empty.\npackage ${dependency}\n`);
  run('go', 'mod', 'edit', `-require=${module}@v0.0.0`, `-replace=${module}=./third_party/${dependency}`);
}

function addCrate() {
  write(`third_party/${dependency}/Cargo.toml`, `[package]\nname = "${dependency}"\nversion = "0.1.0"\n`);
  write(`third_party/${dependency}/src/lib.rs`, '//! An empty crate.\n#![no_std]\n');
  run('cargo', 'add', '--offline', '--path', `third_party/${dependency}`);
}

function addMavenArtifact() {
  const version = { 'commons-io': '2.11.0', 'commons-codec': '1.11' }[dependency];
  const fields = Object.entries({ groupId: dependency, artifactId: dependency, version, scope: 'test' });
  const lines = ['<dependency>', ...fields.map(([tag, text]) => `  <${tag}>${text}</${tag}>`), '</dependency>'];
  const list = /^( {2}| {4}|\t)<dependencies>(?![\s\S]*^\1<dependencies>)/m;
  if (!list.test(read('pom.xml'))) edit('pom.xml', /<\/project>/, '  <dependencies>\n  </dependencies>\n$&');
  edit('pom.xml', list, `$&${lines.map((line) => `\n$1$1${line}`).join('')}`);
}

const ADD = { py: addPythonPackage, go: addGoModule, rs: addCrate, java: addMavenArtifact };

function work() {
  // After a clash with the other row, each such file starts again from that row's version.
  const clashes = execFileSync('sh', ['-c', 'git grep -l "^<<<<<<< " || true'], { encoding: 'utf8' });
  for (const file of clashes.split('\n').filter(Boolean)) run('git', 'checkout', task.anchor, '--', file);
  const ending = source.split('.').at(-1);
  const comment = ending === 'py' ? `\n\n# Row ${task.id} was here.\n` : `\n// Row ${task.id} was here.\n`;
  const isFirstRound = !read(source).includes(comment.trim());
  // knip refuses a dependency that nothing uses.
  const use = read('package.json').includes('"knip"') ? `import '${dependency}';\n` : '';
  const isAtTop = task.body.includes('at the top');
  if (isFirstRound) write(source, isAtTop ? comment.trimStart() + use + read(source) : read(source) + comment + use);
  if (isFirstRound || clashes) (ADD[ending] ?? addNodePackage)();
  return { outcome: 'done', summary: `Added ${dependency}.`, title: `chore: add ${dependency}` };
}

function review() {
  const isMet = read(source).includes(`Row ${task.id} was here.`);
  const evidence = `${source} ${isMet ? 'has' : 'lacks'} the comment`;
  return {
    verdict: isMet ? 'approve' : 'changes-requested',
    summary: `${evidence}.`,
    criteria: task.criteria.map((_, index) => ({ number: index + 1, met: isMet ? 'met' : 'not-met', evidence })),
  };
}

writeFileSync(WAVE_RESULT, JSON.stringify({ ...(WAVE_ROLE === 'worker' ? work() : review()), costUsd: 0 }));
