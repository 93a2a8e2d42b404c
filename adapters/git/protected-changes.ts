import type { Config } from '../../domain/config.js';
import { touchedJudges } from '../../domain/protection/changes.js';
import { isTestFile, staysATest } from '../../domain/protection/test-files.js';
import type { Misfit } from '../../domain/row/evidence.js';
import { clip, printable } from '../../domain/text.js';
import { CommitFolder } from '../project/commit-folder.js';
import { shortDigest } from '../system/digest.js';
import { redact } from '../system/secrets.js';
import { git, LITERAL } from './git.js';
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

async function changedLines({ root, anchor, head }: Judged, path: string): Promise<string> {
  const patch = await git(root, [...PLAIN_DIFF, '--text', '--unified=0', anchor, head, '--', path], LITERAL);
  return patch
    .split('\n')
    .filter((line) => /^(?!\+\+\+ |--- )[+-]|^(old|new) mode/.test(line))
    .join('\n');
}

/** The row's changes to what judges it. A key names the lines, so that an approval outlasts an adaptation. */
export async function findProtectedChanges(judged: Judged): Promise<Misfit[]> {
  const { root, config, anchor, head, entries, commands, exempt } = judged;
  const changed = entries.filter(({ path }) => !exempt.includes(path));
  if (changed.length === 0) return [];
  const commits = await Promise.all([CommitFolder.open(root, anchor), CommitFolder.open(root, head)]);
  const facts = { config, commands, paths: changed.map(({ path }) => path), links: commits[0].links };
  const touched = await CommitFolder.withTexts(commits, (before, after) => touchedJudges({ ...facts, before, after }));
  const found: Misfit[] = [];
  for (const { path, mode, was } of changed) {
    const isGone =
      mode === DELETED &&
      isTestFile(config, path) &&
      !entries.some((other) => other.id === was && staysATest(config, path, other.path));
    const { what, lines: part } = touched.get(path) ?? {};
    if (!what && !isGone) continue;
    const lines = isGone ? '' : (part ?? (await changedLines(judged, path)));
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
