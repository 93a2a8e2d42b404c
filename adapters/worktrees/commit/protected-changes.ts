import { clip, listed, printable } from '../../../domain/base/text.js';
import type { Config } from '../../../domain/config/config.js';
import type { ApprovalItem } from '../../../domain/task/evidence.js';
import { changedProtectedFiles } from '../../../domain/task/protection/changes.js';
import { isTestFile, staysATest } from '../../../domain/task/protection/test-files.js';
import { git, LITERAL } from '../../git/git.js';
import { PLAIN_DIFF } from '../../git/repository.js';
import { MODE } from '../../git/trees.js';
import { CommitFolder } from '../../project/commit-folder.js';
import { shortDigest } from '../../system/digest.js';
import { redact } from '../../system/secrets/secrets.js';
import type { ChangedEntry } from './unwanted-files.js';

const MOST_CHANGES = 8;
const MOST_SHOWN = 500;

interface RowChange {
  root: string;
  config: Config;
  anchor: string;
  head: string;
  entries: ChangedEntry[];
  /** The checks that the row has to pass. */
  commands: string[];
  /** Paths that a person has let the row change. */
  exempt: string[];
}

/** A file's change as a patch, with a line number before each piece. */
async function changedLines({ root, anchor, head }: RowChange, path: string): Promise<string> {
  const patch = await git(root, [...PLAIN_DIFF, '--text', '--unified=1', anchor, head, '--', path], LITERAL);
  return patch
    .replace(/^diff --git .*(\n(?!@@ |diff --git ).*)*\n?/gm, (header) =>
      (header.match(/^((old|new) mode \d+|new file mode 1[26]0000)$/gm) ?? []).map((line) => `${line}\n`).join(''),
    )
    .replace(/^@@ \S+ \+(\d+).*/gm, (_, line) => `At line ${Math.max(1, Number(line))}:`)
    .trimEnd();
}

function shown(lines: string): string {
  const text = printable(redact(lines));
  return text.length > MOST_SHOWN ? `${clip(text, MOST_SHOWN)}\n\`wave diff\` shows the rest.` : text;
}

/**
 * The row's changes to the files that judge it. A key names the file's content before and after, or its protected part,
 * and no commit. So an approval outlasts an adaptation that leaves that content alone, and nothing else.
 */
export async function findProtectedChanges(change: RowChange): Promise<ApprovalItem[]> {
  const { root, config, anchor, head, entries, commands, exempt } = change;
  const changed = entries.filter(({ path }) => !exempt.includes(path));
  if (changed.length === 0) return [];
  const commits = await Promise.all([CommitFolder.open(root, anchor), CommitFolder.open(root, head)]);
  const facts = { config, commands, paths: changed.map(({ path }) => path), links: commits[0].links };
  const touched = await CommitFolder.withTexts(commits, (before, after) =>
    changedProtectedFiles({ ...facts, before, after }),
  );
  const found: (ApprovalItem & { path: string })[] = [];
  for (const { path, mode, id, was } of changed) {
    const isGone =
      mode === MODE.deleted &&
      isTestFile(config, path) &&
      !entries.some((other) => other.id === was && staysATest(config, path, other.path));
    const { what, part } = touched.get(path) ?? {};
    if (!what && !isGone) continue;
    const text = isGone
      ? `It deletes the test file ${path}.`
      : `It changes ${path}, ${what}:\n${shown(part?.lines.join('\n') ?? (await changedLines(change, path)))}`;
    found.push({ path, key: shortDigest([path, mode, part?.content ?? [was, id]]), text: clip(text, 800) });
  }
  const rest = found.length > MOST_CHANGES ? found.splice(MOST_CHANGES - 1) : [];
  const others = {
    key: shortDigest(rest.map(({ key }) => key)),
    text: clip(
      `It makes ${rest.length} more such changes, which \`wave diff\` shows: ${listed(rest.map(({ path }) => path))}.`,
      800,
    ),
  };
  return [...found.map(({ key, text }) => ({ key, text })), ...(rest.length ? [others] : [])];
}
