// Rows that each add a package with a real package manager, merged as a train merges them.

import { expect, vi } from 'vitest';
import { mergeCommits } from '../../../adapters/worktrees/merge/change.js';
import { startRegistry } from '../../support/registry.js';
import { createBench } from './bench.js';

export interface Manager {
  lock: string;
  files(url: string): Record<string, string>;
  env(url: string): Record<string, string>;
  add(name: string): string;
  /** Fails unless the lock file fits the manifests. */
  strict: string;
}

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

/** An install script that leaves a trace beside the project. */
export const workspaceFiles = (more = {}) => ({
  'app/package.json': json({ name: 'app', private: true, workspaces: ['packages/*'], ...more }),
  'app/packages/a/package.json': json({ name: 'a', version: '1.0.0', scripts: { postinstall: 'touch "$TRACE"' } }),
});

export const npm: Manager = {
  lock: 'package-lock.json',
  files: () => workspaceFiles(),
  env: (url) => ({ npm_config_registry: `${url}/npm`, npm_config_audit: 'false', npm_config_update_notifier: 'false' }),
  add: (name) => `npm install --package-lock-only --ignore-scripts --workspace a ${name}`,
  strict: 'npm ci --ignore-scripts',
};

/** A project in the folder `app`, with these dependencies. */
export async function lockedProject(manager: Manager, names = ['kept']) {
  const registry = await startRegistry();
  const box = await createBench({
    '.gitignore': 'node_modules\n.venv\n.yarn\n.pnp.*\n',
    ...manager.files(registry.url),
  });
  for (const [name, value] of Object.entries({ ...manager.env(registry.url), TRACE: box.outside('trace') })) {
    box.env[name] = value;
    vi.stubEnv(name, value);
  }
  for (const name of names) await box.sh(`cd app; ${manager.add(name)}`);
  const anchor = await box.commit();
  const { workspace } = await box.row();
  return {
    ...box,
    workspace,
    registry,
    async change(script: string) {
      await box.sh(`git checkout -q --detach ${anchor}; git clean -qfdx; cd app; ${script}`);
      return box.commit();
    },
    /** Checks the train out. */
    async merge(first: string, ...others: string[]) {
      let train = first;
      for (const head of others) {
        const merged = await mergeCommits(workspace, train, { anchor, head }, 'Merge');
        expect(merged).toEqual({ commit: expect.any(String) });
        train = merged.commit;
      }
      await box.sh(`git checkout -q --detach ${train}; git clean -qfdx`);
    },
  };
}

export async function expectRowsToMerge(manager: Manager, names: string[]) {
  const box = await lockedProject(manager);
  const heads = [];
  for (const name of names) heads.push(await box.change(manager.add(name)));
  box.registry.publish();
  await box.sh(
    'rm -rf "$TRACE" "$HOME"/.npm "$HOME"/.cache "$HOME"/.bun "$HOME"/.bundle "$HOME"/.yarn "$HOME"/.cargo/registry',
  );

  await box.merge(...heads);
  await box.sh(`test ! -e "$TRACE"; cd app; ${manager.strict}`);
  expect(await box.git('status', '--porcelain')).toBe('');
  const lock = await box.read(`app/${manager.lock}`);
  for (const name of [...names, 'kept', 'deep']) expect(lock).toContain(name);
  return lock;
}
