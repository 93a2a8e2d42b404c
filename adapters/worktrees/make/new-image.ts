// Runs a set-up in a slot, and records there what it used, what it made and whether that can be copied.

import { mkdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { callsOf } from '../../../domain/task/commands/calls.js';
import { topFolder } from '../../../domain/task/commands/folder.js';
import { foldersOf } from '../../../domain/task/set-up-use.js';
import { onlyInstallsIn } from '../../project/only-installs.js';
import { saveJson, textOf } from '../../system/files.js';
import { isFileBelow } from '../../system/untrusted-files.js';
import type { Workspace } from '../place/place.js';
import { cacheOf, gitDirOf, type Worktree } from '../place/record.js';
import type { Contents, Image, Wanted } from './images.js';
import { copiedAmong, soughtBy, watchUse } from './observe.js';
import { listMade, statsOf, unshare } from './pristine.js';
import { canRepoint, findPointers } from './repoint.js';
import { noteSetUp, runSetUp } from './set-up.js';
import { slotName } from './slots.js';

/** These name an environment that is not among the project's files by a digest of the project's path. */
const NAMES_BY_PATH = /\b(poetry|pipenv|hatch|pdm|conda|mamba|bazel(isk)?|direnv)\b/;

/** The paths in a slot that hold its name. Null if one of them cannot be re-pointed. */
async function pointersIn(slot: string, ofProject: string[], ofCache: string[]): Promise<string[] | null> {
  const [name, cached] = [basename(slot), new Set(ofCache)];
  if (ofProject.some((path) => path.includes(name))) return null;
  const pointers = await findPointers(slot, [...ofProject, ...ofCache], name);
  return pointers?.every((path) => canRepoint(join(slot, path), cached.has(path))) ? pointers : null;
}

const fromSlot = (folder: string, paths: string[]): string[] => paths.map((path) => `${basename(folder)}/${path}`);

export async function setUpImage(workspace: Workspace, filled: Worktree, wanted: Wanted, key: string): Promise<Image> {
  const { tree, ...described } = wanted;
  const [{ dir }, { setup }, tracked] = [filled, workspace.config.worktree, [...tree.keys()]];
  const { result, used } = await watchUse(dir, tracked, () => runSetUp(workspace, filled, key));
  const worktree = await noteSetUp(workspace, result);

  // A link that the set-up has put in a folder's place may lead anywhere.
  const links = [...foldersOf(tracked)].filter((path) => statsOf(join(dir, path))?.isSymbolicLink());
  const isInside = (path: string): boolean => !links.some((link) => path.startsWith(`${link}/`));
  const sources = tracked.filter(isInside);
  const files = [...(await listMade(dir, new Set(sources))), ...Object.keys(worktree.rewritten).filter(isInside)];
  await mkdir(cacheOf(filled), { recursive: true });
  const cache = await listMade(cacheOf(filled));
  const [slot, ofCache] = [dirname(dir), fromSlot(cacheOf(filled), cache)];
  const ofProject = [...fromSlot(dir, files), ...fromSlot(gitDirOf(filled), await listMade(gitDirOf(filled)))];
  await unshare([...ofProject, ...ofCache, ...fromSlot(dir, sources)].map((path) => join(slot, path)));
  const [found, copied] = await Promise.all([pointersIn(slot, ofProject, ofCache), copiedAmong(dir, sources, files)]);

  const textAt = (path: string): string => (isFileBelow(dir, join(dir, path)) ? textOf(join(dir, path)) : '');
  const top = topFolder(new Map(tracked.map((path) => [path, true])), textAt);
  const programs = setup.flatMap((command) => [command, ...callsOf(top, command).map(({ program }) => program)]);
  const liesElsewhere = NAMES_BY_PATH.test(programs.join(' ')) && !files.some((path) => path.endsWith('/pyvenv.cfg'));
  const pointers = liesElsewhere ? null : found;
  const sought = soughtBy(dir, tracked, used?.read ?? []);
  const use = used && { ...used, copied, sought, onlyInstalled: onlyInstallsIn(top, setup) };
  await saveJson(join(slot, 'contents.json'), { use, files, cache, pointers: pointers ?? [] } satisfies Contents);

  const owner = workspace.place.dir;
  const image = { ...described, id: slotName(dir), madeAt: Date.now(), owner, isPortable: pointers !== null, worktree };
  await saveJson(join(slot, 'image.json'), image);
  return image;
}
