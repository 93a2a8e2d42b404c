import { dirname } from 'node:path';
import type { Config } from '../../domain/config.js';
import { invokedBy, protectedAs } from '../../domain/protection/judges.js';
import { entriesRun, isManifest, runnableEntries } from '../../domain/protection/manifests.js';
import { isTestFile } from '../../domain/protection/test-files.js';
import type { Misfit } from '../../domain/row/evidence.js';
import { clip, printable } from '../../domain/text.js';
import { shortDigest } from '../system/digest.js';
import { redact } from '../system/secrets.js';
import { git, LITERAL, runGit } from './git.js';
import type { ChangedEntry } from './misfits.js';
import { PLAIN_DIFF } from './repository.js';

const MOST_CHANGES = 8;
const DELETED = '000000';

interface Judged {
  root: string;
  config: Config;
  anchor: string;
  head: string;
  entries: ChangedEntry[];
  /** The checks that it has to pass. */
  commands: string[];
  /** Paths that a person has let it change. */
  exempt: string[];
}

const textAt = async (root: string, commit: string, path: string): Promise<string> =>
  (await runGit(root, ['cat-file', 'blob', `${commit}:${path}`], { expect: [128] })).stdout;

/** Follows the checks through the anchor's manifests. Returns every script that they reach, and each changed entry. */
async function followChecks({
  root,
  anchor,
  head,
  entries,
  commands,
}: Judged): Promise<{ scripts: string[]; edits: Map<string, string> }> {
  const invoked = invokedBy(commands);
  const changed = entries.map(({ path }) => path).filter(isManifest);
  const usual = [
    ...(invoked.targets.length ? ['Makefile', 'justfile'] : []),
    ...(invoked.entries.length + invoked.targets.length ? ['package.json'] : []),
  ];
  const edits = new Map<string, string>();
  for (const path of new Set([...usual, ...changed])) {
    const before = runnableEntries(path, await textAt(root, anchor, path));
    const after =
      changed.includes(path) && before.size ? runnableEntries(path, await textAt(root, head, path)) : before;
    const names = entriesRun(path, before, invoked);
    const inner = invokedBy(
      names.flatMap((name) => before.get(name) ?? []),
      dirname(path),
    );
    invoked.scripts.push(...inner.scripts);
    invoked.entries.push(...inner.entries);
    const lines = names
      .filter((name) => before.get(name) !== after.get(name))
      .flatMap((name) =>
        [
          before.has(name) ? [`-${name}: ${before.get(name)}`] : [],
          after.has(name) ? [`+${name}: ${after.get(name)}`] : [],
        ].flat(),
      );
    if (lines.length) edits.set(path, lines.join('\n'));
  }
  return { scripts: invoked.scripts, edits };
}

async function changedLines({ root, anchor, head }: Judged, path: string): Promise<string> {
  const patch = await git(root, [...PLAIN_DIFF, '--text', '--unified=0', anchor, head, '--', path], LITERAL);
  return patch
    .split('\n')
    .filter((line) => /^(?!\+\+\+ |--- )[+-]|^(old|new) mode/.test(line))
    .join('\n');
}

/** The row's changes to what judges it. A key names the lines, so that an approval outlasts an adaptation. */
export async function findProtectedChanges(judged: Judged): Promise<Misfit[]> {
  const { config, entries, exempt } = judged;
  const { scripts, edits } = await followChecks(judged);
  const tests = entries.filter(({ path }) => isTestFile(config, path));
  const found: Misfit[] = [];
  for (const { path, mode, was } of entries.filter((entry) => !exempt.includes(entry.path))) {
    const isGone = mode === DELETED && isTestFile(config, path) && !tests.some(({ id }) => id === was);
    const what =
      protectedAs(config, path, /^0+$/.test(was) ? [] : scripts) ??
      (edits.has(path) ? 'an entry that a check runs' : null);
    if (!what && !isGone) continue;
    const lines = isGone ? '' : (edits.get(path) ?? (await changedLines(judged, path)));
    const text = isGone
      ? `It deletes the test file ${path}.`
      : `It changes ${path}, ${what}:\n${clip(printable(redact(lines)), 500)}`;
    found.push({ key: shortDigest([path, lines]), text: clip(text, 800) });
  }
  if (found.length <= MOST_CHANGES) return found;
  const rest = found.slice(MOST_CHANGES - 1);
  return [
    ...found.slice(0, MOST_CHANGES - 1),
    { key: shortDigest(rest), text: `It makes ${rest.length} more such changes.` },
  ];
}
