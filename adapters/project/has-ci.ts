import { isCiFile } from '../../domain/config/ci-files.js';
import { gitPaths } from '../git/git.js';

/** Whether git tracks the configuration of a CI service. One that is set up elsewhere cannot be seen. */
export const hasCiFiles = async (root: string): Promise<boolean> =>
  (await gitPaths(root, ['ls-files', '-z'])).some(isCiFile);
