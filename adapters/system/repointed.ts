import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { pathWithin } from './below.js';
import { strippedEnvironment } from './secrets/secrets.js';

const NOT_A_PROJECT_PATH = /^(WAVE_.*|HOME|PWD|OLDPWD|TMPDIR|_)$/;

/** The variables that lead into the user's checkout, such as an active environment's, led into `dir` instead. */
export function repointedEnvironment(root: string, dir: string): Record<string, string> {
  const repoint = (entry: string): string => {
    const way = isAbsolute(entry) ? pathWithin(root, entry) : null;
    return way !== null && existsSync(join(dir, way)) ? join(dir, way) : entry;
  };
  return Object.fromEntries(
    Object.entries(strippedEnvironment())
      .filter(([name, value]) => value?.includes(root) && !NOT_A_PROJECT_PATH.test(name))
      .map(([name, value = '']) => [name, value.split(delimiter).map(repoint).join(delimiter)]),
  );
}
