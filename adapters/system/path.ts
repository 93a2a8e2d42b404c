import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Every file of that name on PATH, in its order. */
export const allOnPath = (program: string): string[] =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((dir) => join(dir, program))
    .filter((path) => existsSync(path));

export const isOnPath = (program: string): boolean => allOnPath(program).length > 0;
