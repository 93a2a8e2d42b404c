// Runs Wave on real repositories as a new user would: npm run corpus -- FOLDER...
// Each is cloned, without its remote. `wave init` configures it, and only the agent is then replaced. Two rows each edit
// a source file and add a dependency, in the sandbox. Whether they landed is read from git, and not from Wave.
import { appendFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, extname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';

const { values, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { wave: { type: 'string', default: join(import.meta.dirname, '../../dist/client/cli/main.js') } },
});

const ROWS = ['A', 'B'];
/** By the ending of the source files. The names sort next to each other, as makes a conflict in a manifest. */
const DEPENDENCIES = {
  '.ts': ['is-even', 'is-odd'],
  '.js': ['is-even', 'is-odd'],
  '.py': ['tabulate', 'termcolor'],
  '.go': ['iseven', 'isodd'],
  '.rs': ['iseven', 'isodd'],
  '.java': ['commons-codec', 'commons-io'],
};
const NOT_SOURCE =
  /(^|\/)(\.|docs?\/|examples?\/|bench|scripts\/|dist\/|setup\.py|build\.\w+$)|test|spec|config|\.d\.ts$/i;
const MINUTES = 15;

/** A file for each row, in the project's main language. The rows share one only where the project has no second. */
function chooseSources(files) {
  const sources = files.filter((file) => !NOT_SOURCE.test(file));
  const [found = []] = Object.keys(DEPENDENCIES)
    .map((ending) => sources.filter((file) => extname(file) === ending))
    .sort((a, b) => b.length - a.length);
  if (found.length === 0) throw new Error('It has no source file in a language that the corpus knows.');
  return [found[0], found.at(-1)];
}

function planOf(tasks) {
  const table = tasks.map(({ id }) => `| ${id} | - | not started |\n`).join('');
  const sections = tasks.map(({ id, source, dependency }, at) => {
    const where = at > 0 && source === tasks[0].source ? 'top' : 'end';
    return `\n## ${id}: Add ${dependency}\n\nAdd a comment at the ${where} of \`${source}\`, and depend on \`${dependency}\`.\n`;
  });
  return `# Corpus\n\n| id | Waits on | state |\n|---|---|---|\n${table}${sections.join('')}`;
}

function outcomeOf({ rows, error, exitCode }, missing, checks) {
  // Whether a refusal names the true cause is for the reader to judge.
  if (!rows) return { isGood: exitCode === 2, result: exitCode === 2 ? 'refused' : 'FAILED', detail: error };
  if (missing.length === 0)
    return { isGood: checks.length > 0, result: checks.length > 0 ? 'landed' : 'LANDED UNCHECKED' };
  const left = rows.filter(({ id }) => missing.includes(id));
  return {
    isGood: false,
    result: left.map(({ id, state, stop }) => `${id} NOT LANDED: ${stop?.reason ?? state}`).join(', '),
    detail: JSON.stringify(left.map(({ stop, landing, notices }) => stop ?? { landing, notices })),
  };
}

async function tryProject(folder, scratch) {
  const cwd = join(scratch, basename(folder));
  await execa('git', ['clone', '--quiet', '--recurse-submodules', folder, cwd]);
  const env = { WAVE_HOME: join(scratch, 'state'), TEMPORAL_CONFIG_FILE: join(scratch, 'none.toml') };
  const run = execa({ cwd, env, timeout: MINUTES * 60_000 });
  const git = async (...args) => (await run('git', args)).stdout;
  async function wave(...args) {
    const { stdout, stderr, exitCode } = await run({ reject: false })(process.execPath, [
      resolve(values.wave),
      ...args,
      '--json',
    ]);
    await appendFile(join(scratch, 'wave.log'), `$ wave ${args.join(' ')}\n${stderr}\n${stdout}\n`);
    return { ...JSON.parse(stdout || '{}'), exitCode };
  }
  await git('remote', 'remove', 'origin');
  await git('config', 'user.name', 'Corpus');
  await git('config', 'user.email', 'corpus@example.com');
  const commit = await git('rev-parse', '--short=7', 'HEAD');
  const sources = chooseSources((await git('ls-files')).split('\n'));
  const tasks = ROWS.map((id, at) => ({ id, source: sources[at], dependency: DEPENDENCIES[extname(sources[0])][at] }));

  const { setup = [], checks = [] } = await wave('init');
  const file = join(cwd, 'wave.config.json');
  const executors = {
    default: 'custom',
    custom: { command: [process.execPath, join(import.meta.dirname, 'agent.mjs')] },
  };
  await writeFile(file, JSON.stringify({ ...JSON.parse(await readFile(file, 'utf8')), executors }, null, 2));
  await writeFile(join(cwd, 'CORPUS.md'), planOf(tasks));
  try {
    const status = await wave('start', 'CORPUS.md', '--land', '--yes');
    const added = await git('diff', '--unified=0', commit, 'HEAD');
    const missing = tasks.flatMap(({ id, dependency }) =>
      added.includes(`Row ${id} was here.`) && added.includes(dependency) ? [] : id,
    );
    const runs = status.rows?.flatMap((row) => row.runs).length ?? 0;
    return { commit, setup, checks, runs, ...outcomeOf(status, missing, checks) };
  } finally {
    await wave('down', '--yes');
  }
}

if (folders.length === 0) throw new Error('Name the folders of some git repositories. docs/corpus.md lists ours.');
const details = [];
console.log('| Project | Commit | Result | Agent runs | Seconds | Set-up | Checks |\n|---|---|---|---|---|---|---|');
for (const folder of folders.map((name) => resolve(name))) {
  const [scratch, began] = [await mkdtemp(join(tmpdir(), 'wave-corpus-')), Date.now()];
  const { commit, setup, checks, runs, isGood, result, detail } = await tryProject(folder, scratch).catch((error) => ({
    result: 'NOT RUN',
    detail: error.message,
  }));
  const seconds = Math.round((Date.now() - began) / 1000);
  const cells = [basename(folder), commit, result, runs, seconds, setup?.join('; '), checks?.join('; ')];
  console.log(`| ${cells.map((cell = '') => String(cell).replaceAll('|', '\\|')).join(' | ')} |`);
  if (!isGood) process.exitCode = 1;
  if (result === 'landed') await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  else details.push(`\n${basename(folder)}, kept in ${scratch}:\n${detail ?? ''}`);
}
console.log(details.join('\n'));
