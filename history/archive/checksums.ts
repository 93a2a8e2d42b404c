import { createHash } from 'node:crypto';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';

/** The file of hashes, in the form that `sha256sum --check` reads. */
export const CHECKSUMS = 'SHA256SUMS';

/** Each file's hash by its path, in order. Anything but a plain file has no hash, and is never followed. */
async function hashesOf(folder: string): Promise<Map<string, string | null>> {
  const entries = (await readdir(folder, { recursive: true, withFileTypes: true }))
    // A Mac adds these to any folder that someone looks at.
    .filter((entry) => !entry.isDirectory() && entry.name !== '.DS_Store')
    .map((entry) => ({ path: relative(folder, join(entry.parentPath, entry.name)), plain: entry.isFile() }))
    .filter(({ path }) => path !== CHECKSUMS)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const hashes = new Map<string, string | null>();
  for (const { path, plain } of entries) {
    const bytes = plain && (await readFile(join(folder, path)));
    hashes.set(path, bytes ? createHash('sha256').update(bytes).digest('hex') : null);
  }
  return hashes;
}

const listing = (hashes: Map<string, string | null>): string =>
  [...hashes].map(([path, hash]) => `${hash}  ${path}\n`).join('');

/** Returns the number of files. */
export async function writeChecksums(folder: string): Promise<number> {
  const hashes = await hashesOf(folder);
  await writeFile(join(folder, CHECKSUMS), listing(hashes));
  return hashes.size;
}

export async function verifyChecksums(folder: string): Promise<{ files: number; differences: string[] }> {
  const text = await readFile(join(folder, CHECKSUMS), 'utf8').catch(() => null);
  const found = await hashesOf(folder);
  if (text === null) return { files: found.size, differences: [`${CHECKSUMS} is missing.`] };
  const listed = new Map([...text.matchAll(/^([\da-f]{64}) {2}(.+)$/gm)].map(([, hash, path]) => [`${path}`, hash]));
  const differences = [...new Set([...listed.keys(), ...found.keys()])].flatMap((path) => {
    if (!found.has(path)) return `${path} is missing.`;
    if (!listed.has(path)) return `${path} is not listed in ${CHECKSUMS}.`;
    return listed.get(path) === found.get(path) ? [] : `${path} has changed.`;
  });
  if (!differences.length && text !== listing(found)) differences.push(`${CHECKSUMS} has changed.`);
  return { files: found.size, differences };
}
