// How often the protection of checks would have stopped a repository's own commits.
//   npm run bench:protection -- PATH [COMMITS]
// The checks are those that `wave init` proposes for the checkout. Each commit of the first-parent history is one row.

import { basename, resolve } from 'node:path';
import { git } from '../../dist/adapters/git/git.js';
import { proposeCommands } from '../../dist/adapters/project/propose.js';
import { findProtectedChanges } from '../../dist/adapters/worktrees/commit/protected-changes.js';
import { changedEntries } from '../../dist/adapters/worktrees/commit/unwanted-files.js';
import { Config } from '../../dist/domain/config/config.js';
import { isTestFile } from '../../dist/domain/task/protection/test-files.js';

const LISTS_DEPENDENCIES =
  /^(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|pyproject\.toml|setup\.(py|cfg)|.*requirements.*\.(txt|in)|Cargo\.toml|go\.(mod|sum)|Gemfile|pom\.xml|.*\.lock)$/;
const NOTES = /^(change(log|s)|history|news)\b/i;
/** A line that names a version, or only opens or closes a list. */
const DEPENDENCY_LINE = /^[+-](\s*|\s*[\]})],?|.*[[{(]|\[.*dependencies.*\]|.*(\d+\.\d+|[=<>~^" ]v?\d+\b).*)$/;
const TEST_LINE = /\b(test|it)(\.\w+)?\(|def test|func Test|#\[(\w+::)?test\]|@Test/;

const [path, count = '200'] = process.argv.slice(2);
if (!path) throw new Error('Name a checkout: npm run bench:protection -- PATH [COMMITS]');
const root = resolve(path);
const { setup, profiles } = await proposeCommands(root);
const config = Config.parse({ worktree: { setup } });
const commands = profiles.flatMap((profile) => profile.commands);

/**
 * It deletes no file, and touches only tests, lock files and the version lines of manifests, and at most a changelog
 * besides. It `adds` if it has a new test, or a new line for a dependency, as an upgrade has too.
 */
async function classify(anchor, head, entries) {
  const rest = entries.filter((entry) => !NOTES.test(basename(entry.path)));
  let adds = false;
  for (const { path: file, mode } of rest) {
    const isTest = isTestFile(config, file);
    if (mode === '000000' || !(isTest || LISTS_DEPENDENCIES.test(basename(file)))) return null;
    const patch = (await git(root, ['diff', '--unified=0', anchor, head, '--', file])).split('\n');
    const lines = patch.filter((line) => /^(?!\+\+\+|---)[+-]/.test(line));
    const count = (sign) => lines.filter((line) => line[0] === sign && (!isTest || TEST_LINE.test(line))).length;
    if (!isTest && !/lock|\.(sum|txt|in)$/.test(file) && !lines.every((line) => DEPENDENCY_LINE.test(line)))
      return null;
    adds ||= count('+') > (isTest ? count('-') : 0);
  }
  return rest.length > 0 ? { adds } : null;
}

const history = (await git(root, ['rev-list', '--first-parent', `--max-count=${Number(count) + 1}`, 'HEAD'])).split(
  '\n',
);
const rows = [];
for (const [index, anchor] of history.slice(1).entries()) {
  const head = history[index];
  const entries = await changedEntries(root, anchor, head);
  const began = performance.now();
  const found = await findProtectedChanges({ root, config, anchor, head, entries, commands, exempt: [] });
  const ms = performance.now() - began;
  const kind = await classify(anchor, head, entries);
  rows.push({ kind, isStopped: found.length > 0, ms });
  const causes = found.map(({ text }) => text.split(':\n')[0]).join('; ');
  if (causes) console.log(`${head.slice(0, 9)} ${kind ? (kind.adds ? 'ADDS ONLY ' : 'TOUCHES ONLY ') : ''}${causes}`);
}

const share = (some) => `${some.filter(({ isStopped }) => isStopped).length} of ${some.length} stopped`;
console.log(`\nSet-up: ${setup.join('; ')}\nChecks: ${commands.join('; ')}`);
console.log(`All commits: ${share(rows)}`);
console.log(`Touch only dependencies or tests: ${share(rows.filter(({ kind }) => kind))}`);
console.log(`Of those, add a dependency or a test: ${share(rows.filter(({ kind }) => kind?.adds))}`);
console.log(`Median time: ${Math.round(rows.map(({ ms }) => ms).sort((a, b) => a - b)[rows.length >> 1])} ms`);
