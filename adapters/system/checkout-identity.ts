// A checkout keeps its name when its folder is renamed. Its git folder holds a random id, and its folder under
// WAVE_HOME records that id, its path and its inode. A copy has the id alone, and a new clone the path alone.

import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isEqual } from 'es-toolkit';
import writeFileAtomic from 'write-file-atomic';
import { slug } from '../../domain/base/text.js';
import { sha256 } from './digest.js';
import { waveHome } from './home.js';
import { hasCode, readRecord, writeOnce } from './records.js';

interface Owner {
  id: string;
  root: string;
  inode: string;
}

export const checkoutsFolder = (): string => join(waveHome(), 'checkouts');
const ownerFile = (name: string): string => join(checkoutsFolder(), name, 'checkout.json');
const recordedOwner = (name: string): Owner | null => readRecord<Owner>(ownerFile(name));

/** Where the checkout of this name was last seen. */
export const rootOfCheckout = (name: string): string | null => recordedOwner(name)?.root ?? null;

export function checkoutNames(): string[] {
  const entries = existsSync(checkoutsFolder()) ? readdirSync(checkoutsFolder(), { withFileTypes: true }) : [];
  return entries.filter((entry) => !entry.isFile()).map(({ name }) => name);
}

function idFile(root: string): string {
  const dotGit = join(root, '.git');
  // In a linked worktree or a submodule, .git is a file that names the git folder.
  const link = statSync(dotGit).isFile() && readFileSync(dotGit, 'utf8').replace(/^gitdir: |\r?\n$/g, '');
  return join(link ? resolve(root, link) : dotGit, 'wave-checkout-id');
}

/** Null for a checkout that no Temporal worker has served, or that is gone. */
function presentOwner(root: string): Owner | null {
  try {
    return { id: readFileSync(idFile(root), 'utf8'), root, inode: String(statSync(root, { bigint: true }).ino) };
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

const isSameFolder = (a: Owner | null, b: Owner): boolean => a?.id === b.id && a.inode === b.inode;

function ownedName(root: string): string | undefined {
  const present = presentOwner(root);
  if (!present) return undefined;
  const withSameId = checkoutNames().flatMap((name) => {
    const owner = recordedOwner(name);
    return owner?.id === present.id ? [{ name, ...owner }] : [];
  });
  // A file system's snapshot has the same inodes, but leaves the original where it was.
  const moved = withSameId.find(
    (owner) => isSameFolder(present, owner) && !isSameFolder(presentOwner(owner.root), owner),
  );
  // A checkout at the same path may have another inode, as after it was restored from a backup.
  return (moved ?? withSameId.find((owner) => owner.root === root))?.name;
}

/** The folder's name and a hash of its path, or of its path and a number if an earlier checkout there has that name. */
function freeName(root: string): string {
  for (let number = 0; ; number++) {
    const hash = sha256(number === 0 ? root : `${root}\0${number}`);
    const name = `${slug(basename(root)) || 'repo'}-${hash.slice(0, 8)}`;
    if (!existsSync(ownerFile(name))) return name;
  }
}

function lookUpName(root: string): string {
  // The free name is found first, because another command may be recording this very checkout.
  const free = freeName(root);
  return ownedName(root) ?? free;
}

const names = new Map<string, string>();
const keyOf = (root: string): string => `${waveHome()}\0${root}`;

/** Finds out anew which checkout lies at `root`. */
export function identifyCheckout(root: string): string {
  const name = lookUpName(root);
  names.set(keyOf(root), name);
  return name;
}

/** The name of the checkout that this process found at `root`, even if it has moved since. */
export const checkoutName = (root: string): string => names.get(keyOf(root)) ?? identifyCheckout(root);

/** The folder of one checkout's Temporal worker files, runs and worktrees. */
export const checkoutHome = (root: string): string => join(checkoutsFolder(), checkoutName(root));

/** Whether the checkout that this process found at `root` has been moved or deleted. */
export function hasLeft(root: string): boolean {
  const [present, recorded] = [presentOwner(root), recordedOwner(checkoutName(root))];
  if (present && recorded?.root === root && isSameFolder(recorded, present)) return false;
  return !existsSync(root) || lookUpName(root) !== checkoutName(root);
}

/** Ties the name to the checkout, so that it keeps the name if it is moved. */
export function recordCheckout(root: string): void {
  const name = checkoutName(root);
  if (!presentOwner(root)) writeOnce(idFile(root), randomUUID());
  const owner = presentOwner(root);
  if (isEqual(owner, recordedOwner(name))) return;
  mkdirSync(checkoutHome(root), { recursive: true });
  writeFileAtomic.sync(ownerFile(name), JSON.stringify(owner));
}

let bound: { root: string; exit(): never } | undefined;

/** Has `exitIfCheckoutLeft` end this process once its checkout has moved, before it takes any file for missing. */
export function bindToCheckout(root: string, exit: () => never): void {
  bound = { root, exit };
}

export function exitIfCheckoutLeft(): void {
  if (bound && hasLeft(bound.root)) bound.exit();
}
