import { delimiter } from 'node:path';
import which from 'which';

/** The entries of a PATH. An empty entry means the working folder. */
export const pathFolders = (path: string = process.env.PATH ?? ''): string[] => path.split(delimiter);

/** Each file of that name in the folders that can be run, in their order. A name with a slash is taken as a path. */
export const allOnPath = (program: string, folders: string[] = pathFolders()): readonly string[] =>
  which.sync(program, { all: true, nothrow: true, path: folders.join(delimiter) }) ?? [];

export const isOnPath = (program: string, folders?: string[]): boolean => allOnPath(program, folders).length > 0;
