import { z } from 'zod';
import { CONFIG_FILE, type Config } from '../../domain/config/config.js';
import { parseJsonFile } from '../../domain/config/json-file.js';
import { dig } from '../../domain/task/commands/folder.js';
import type { Pinned } from '../../domain/task/pinned.js';
import type { Settings } from '../../domain/task/settings.js';
import { withoutWebhookPath } from './notify.js';
import { onlyInstalls } from './only-installs.js';
import { type Project, readConfigText, withoutSandbox } from './project.js';

async function withPinnedKeys({ root, config }: Project, pinned: Pinned['config']): Promise<Config> {
  const stated = parseJsonFile(CONFIG_FILE, await readConfigText(root), z.unknown()).value;
  const sections = Object.entries(pinned).map(([name, values]) => {
    const leftOut = Object.entries(values).filter(([key]) => dig(stated, name, key) === undefined);
    return [name, { ...config[name as keyof typeof pinned], ...Object.fromEntries(leftOut) }];
  });
  return { ...config, ...Object.fromEntries(sections) };
}

/** The project's configuration as a wave stores it. `flags` are those that an open wave was started with. */
export async function freezeConfig(given: Project, flags: Settings['flags'] = {}): Promise<Config> {
  const project = withoutSandbox(given, flags);
  const config = flags.pinned ? await withPinnedKeys(project, flags.pinned.config) : project.config;
  const reuse = config.worktree.reuse ?? (await onlyInstalls(project.root, config.worktree.setup));
  const notify = config.notify && { notify: withoutWebhookPath(config.notify) };
  return { ...config, ...notify, worktree: { ...config.worktree, reuse } };
}
