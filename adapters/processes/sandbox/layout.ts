import { existsSync, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isInAny, pathWithin } from '../../system/untrusted-files.js';
import type { Policy } from './policy.js';

/** A policy's paths, with their links followed. */
export interface Layout extends Pick<Policy, 'write' | 'read' | 'hide'> {
  home: string;
  /** The links in hidden folders that lead to something shown, each with its target. */
  links: [path: string, target: string][];
}

const MOST_LINKS = 40;

export function layoutOf(policy: Pick<Policy, 'write' | 'read' | 'hide'>): Layout {
  const links = new Map<string, string>();
  const known = new Map([['/', '/']]);
  function follow(path: string, depth = 0): string {
    if (known.has(path)) return known.get(path) as string;
    const here = join(follow(dirname(path), depth), basename(path));
    // A link in a writable folder may be an agent's, and is not followed.
    const isLink =
      depth < MOST_LINKS && !isInAny(policy.write, here) && existsSync(here) && lstatSync(here).isSymbolicLink();
    if (isLink) links.set(here, readlinkSync(here));
    const real = isLink ? follow(resolve(dirname(here), readlinkSync(here)), depth + 1) : here;
    known.set(path, real);
    return real;
  }
  const real = (paths: string[]): string[] => [...new Set(paths.map((path) => follow(path)))];
  const write = real(policy.write);
  const read = real(policy.read);
  const home = follow(policy.hide.find((path) => path === homedir()) ?? '/');
  const needed = [...links];
  const hide = real(policy.hide);

  const shown = [...write, ...read];
  const nested = [...write, ...hide.filter((folder) => shown.some((path) => pathWithin(folder, path)))];
  const inParts = (folder: string): string[] =>
    nested.some((path) => pathWithin(folder, path))
      ? readdirSync(folder)
          .map((name) => join(folder, name))
          .flatMap((path) => (hide.includes(path) ? [] : inParts(path)))
      : [folder];
  // The library, which writes macOS's profile, cannot nest two exceptions.
  const parts = process.platform === 'linux' ? read : read.flatMap(inParts);
  // The nearest rule above a path decides.
  const nearest = (folders: string[], path: string): number =>
    Math.max(0, ...folders.filter((folder) => pathWithin(folder, path)).map(({ length }) => length));
  const isHidden = (path: string): boolean => nearest(hide, path) > nearest([...write, ...parts], path);
  return { write, read: parts.filter(isHidden), hide, home, links: needed.filter(([path]) => isHidden(path)) };
}
