// A project is a checkout with its configuration. This folder opens one, and learns what it can from the repository's
// own files without running any of them: the default branch, the toolchains, and the set-up and checks that `wave init`
// proposes (propose.ts). It also holds Wave's two outputs to the project's owner: the files under `.wave/` (scribe.ts)
// and notices (notify.ts).

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../domain/base/errors.js';
import type { Config } from '../../domain/config/config.js';
import { CONFIG_FILE } from '../../domain/config/config.js';
import { parseConfigFile } from '../../domain/sources/config-file.js';
import { git } from '../git/git.js';
import { identifyCheckout } from '../system/checkout-identity.js';
import { readTextFile } from '../system/text-file.js';

export interface Project {
  /** The top of the user's checkout. */
  root: string;
  /** Starts every workflow id and task queue. */
  name: string;
  config: Config;
  /** Faults of the configuration that do not stop a command. */
  warnings: string[];
  /** `withoutSandbox` has switched the sandbox off, which also holds for the other repositories that rows edit. */
  noSandbox?: boolean;
}

/** The project with its sandbox off, if the wave was started with --no-sandbox. */
export function withoutSandbox(project: Project, { noSandbox }: { noSandbox?: boolean } = {}): Project {
  const { config } = project;
  return noSandbox
    ? { ...project, noSandbox, config: { ...config, sandbox: { ...config.sandbox, enabled: false } } }
    : project;
}

/** The top of the checkout that holds `dir`. */
export async function findRoot(dir: string = process.cwd()): Promise<string> {
  const env = { GIT_CEILING_DIRECTORIES: '', LC_ALL: 'C' };
  return git(dir, ['rev-parse', '--show-toplevel'], { env }).catch((error: unknown) => {
    if (/ENOENT/.test(messageOf(error))) throw new UsageError('Wave needs git, which is not on PATH. Install it.');
    if (!/not a git repository|must be run in a work tree/.test(messageOf(error))) throw error;
    throw new UsageError(`${dir} is not in a git repository's checkout. Go to one, or try Wave with: wave demo`);
  });
}

export const readConfigText = async (root: string): Promise<string> =>
  existsSync(join(root, CONFIG_FILE)) ? readTextFile(root, CONFIG_FILE) : '';

/** Opens the repository that holds `dir`. With no configuration file, every default applies. */
export async function openProject(dir: string = process.cwd()): Promise<Project> {
  const root = await findRoot(dir);
  const { config, warnings } = parseConfigFile(await readConfigText(root));
  const checkout = identifyCheckout(root);
  return { root, name: config.project ?? checkout, config, warnings };
}
