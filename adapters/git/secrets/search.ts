// Searches commits for secrets before they are pushed or landed. The scanner knows the secrets of Wave and of the
// project in every encoding, and the shapes of others. A secret that the repository held before is not reported.

import { groupBy } from 'es-toolkit';
import type { SecretMatch } from '../../../domain/base/secrets/findings.js';
import type { Config } from '../../../domain/config/config.js';
import { shortDigest } from '../../system/digest.js';
import { withoutSecrets } from '../../system/secrets/outgoing.js';
import { loadSecrets, ownSecrets } from '../../system/secrets/secrets.js';
import { git, gitPaths } from '../git.js';
import { AS_STORED, readObjects } from '../objects.js';
import { MODE, parseTreeEntry } from '../trees.js';
import { learnProjectSecrets } from './project-secrets.js';
import { createScanner, type Hit, type Scanner } from './scanner.js';

export interface CommitRange {
  head: string;
  /** The commits to leave out, or options of `git rev-list` that name some. */
  before: string[];
  /** A branch whose files count as old too, since a squash leaves the commits behind that brought them. */
  base?: string;
}

interface File {
  path: string;
  id: string;
}

/** A secret in a file's content or name or, where `file` is null, in a commit's message. */
type Occurrence = { hit: Hit; file: File | null; inName?: boolean };

const env = AS_STORED;
/** A submodule or a deleted file has no content to read, and so gets no id. */
const fileOf = ({ path, mode, id }: File & { mode: string }): File => ({
  path,
  id: mode.startsWith('1') && mode !== MODE.submodule ? id : '',
});

/** What each commit changed against all of its parents. */
async function changesOf(root: string, commits: string[]): Promise<File[]> {
  const args = ['diff-tree', '--stdin', '--no-commit-id', '--root', '-r', '-c', '--raw', '-z', '--no-renames'];
  const input = `${commits.join('\n')}\n`;
  const fields = await gitPaths(root, [...args, '--ignore-submodules=none'], { input, env });
  return fields.flatMap((field, index) => {
    // A record holds the modes, the objects and a status. The last mode and object are the commit's own.
    const words = field.split(' ');
    const [mode = '', id = ''] = [words[(words.length - 3) / 2], words.at(-2)];
    return index % 2 ? [] : fileOf({ path: fields[index + 1] ?? '', mode, id });
  });
}

async function filesOf(root: string, commit: string): Promise<File[]> {
  return (await gitPaths(root, ['ls-tree', '-r', '-z', commit], { env })).map(parseTreeEntry).map(fileOf);
}

const namesOf = (files: File[]): Buffer => Buffer.from(files.map(({ path }) => path).join('\n'));

async function scanObjects(root: string, scan: Scanner, files: File[], commits: string[] = []): Promise<Occurrence[]> {
  const readable = files.filter(({ id }) => id);
  const byId = groupBy(readable, ({ id }) => id);
  const occurrences: Occurrence[] = [];
  await readObjects(root, [...commits, ...Object.keys(byId)], (id, piece) => {
    const holders = byId[id];
    for (const hit of scan(piece, holders?.[0]?.path))
      for (const file of holders ?? [null]) occurrences.push({ hit, file });
  });
  return occurrences;
}

/** The ids of the secrets that an older commit's files hold too. Only the files that could hold one are read. */
async function heldBy(
  root: string,
  scan: Scanner,
  commit: string,
  occurrences: Occurrence[],
  changed: File[],
): Promise<string[]> {
  const probes = new Set(occurrences.flatMap(({ hit }) => hit.probes).filter(Boolean));
  const grep = ['grep', '--no-color', '--files-with-matches', '-z', '--fixed-strings', '-f', '-', commit, '--'];
  const [files, matching] = await Promise.all([
    filesOf(root, commit),
    gitPaths(root, grep, { input: `${[...probes].join('\n')}\n`, env, expect: [1, 128] }),
  ]);
  const paths = new Set([...matching.map((name) => name.slice(commit.length + 1)), ...changed.map(({ path }) => path)]);
  const ids = new Set(changed.map(({ id }) => id));
  const candidates = files.filter(({ path, id }) => paths.has(path) || ids.has(id));
  const hits = [...scan(namesOf(files)), ...(await scanObjects(root, scan, candidates)).map(({ hit }) => hit)];
  return hits.map(({ id }) => id);
}

async function describe(root: string, head: string, occurrences: Occurrence[]): Promise<SecretMatch[]> {
  const present = new Map((await filesOf(root, head)).map(({ path, id }) => [path, id]));
  const sightings = new Map<string, SecretMatch>();
  const shown = new Map<string, string>();
  for (const { hit, file, inName } of occurrences) {
    const key = `secret ${shortDigest([hit.id, file?.path])}`;
    const isPresent = file !== null && (inName ? present.has(file.path) : present.get(file.path) === file.id);
    if (file && !shown.has(file.path)) shown.set(file.path, await withoutSecrets(file.path));
    const where = file ? `${inName ? 'The name of ' : ''}${shown.get(file.path)}` : 'A commit message';
    if (!sightings.get(key)?.isPresent)
      sightings.set(key, { key: hit.known ? null : key, what: hit.what, where, isPresent });
  }
  return [...sightings.values()];
}

async function scannerFor(root: string, config: Config): Promise<Scanner> {
  await loadSecrets();
  return createScanner([...ownSecrets(), ...(await learnProjectSecrets(root, config))]);
}

/** The secrets in the range's files, file names and commit messages, less those that the repository held before it. */
export async function findSecrets(
  root: string,
  config: Config,
  { head, before, base }: CommitRange,
  checkout = root,
): Promise<SecretMatch[]> {
  const args = ['rev-list', '--boundary', '--ignore-missing', head, '--not', ...before, '--'];
  const listing = await git(root, args, { env });
  const commits = listing.match(/^\w+/gm) ?? [];
  if (!commits.length) return [];
  const [scan, changed] = await Promise.all([scannerFor(checkout, config), changesOf(root, commits)]);
  const named = scan(namesOf(changed)).length ? changed : [];
  let occurrences: Occurrence[] = [
    ...(await scanObjects(root, scan, changed, commits)),
    ...named.flatMap((file) => scan(namesOf([file])).map((hit) => ({ hit, file, inName: true }))),
  ];
  if (!occurrences.length) return [];

  const tip = base && (await git(root, ['rev-parse', '--verify', '--quiet', base], { expect: [1] }));
  for (const commit of new Set([...(listing.match(/(?<=^-)\w+/gm) ?? []), ...(tip ? [tip] : [])])) {
    const old = new Set(occurrences.length ? await heldBy(root, scan, commit, occurrences, changed) : []);
    occurrences = occurrences.filter(({ hit }) => !old.has(hit.id));
  }
  return occurrences.length ? describe(root, head, occurrences) : [];
}
