import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';
import { openSource } from '../../../../adapters/sources/index.js';
import { type PlanOptions, planWave } from '../../../../adapters/sources/plan-wave.js';
import { Config } from '../../../../domain/config/config.js';
import type { NewIssue, TestTracker } from '../../../support/hosted/services.js';
import { makeScratch, removeScratch } from '../../../support/scratch.js';

export const READY = 'ready-for-agent';

export const bodyOf = (file: string, more = '') =>
  `Please add it.\n\n## Files\n\n- \`${file}\`\n\n${more}## Acceptance criteria\n\n- [ ] It is there\n- [ ] It is fast`;

/** A folder of Markdown issues, behind the methods of a hosted tracker that it has a counterpart for. */
export function markdownIssues(root: string) {
  const folder = join(root, '.scratch', 'shop', 'issues');
  mkdirSync(join(folder, 'done'), { recursive: true });
  const isOpen = (id: string) => readdirSync(folder).includes(`${id}-task.md`);
  const path = (id: string, open = isOpen(id)) => join(folder, open ? '' : 'done', `${id}-task.md`);
  let last = 0;
  return {
    store: {},
    env: {},
    stop() {},
    async addIssue({ title, body = '', labels = [] }: NewIssue) {
      const id = String(++last);
      const header = labels.map((label) =>
        label.includes('/') ? `**${label.replace('/', ':** ')}` : `**Status:** ${label}`,
      );
      writeFileSync(path(id, true), [`# ${id} — ${title}`, header.join('\n'), body].join('\n\n'));
      return id;
    },
    issue: async (id: string) => ({ open: isOpen(id), body: readFileSync(path(id), 'utf8') }),
    closeIssue: async (id: string) => renameSync(path(id), path(id, false)),
  } as unknown as TestTracker;
}

/** An empty checkout that takes its issues from the tracker, and Wave's reader and source for them in this process. */
export async function checkoutFor<T extends TestTracker>(start: (root: string) => T | Promise<T>) {
  const root = makeScratch();
  await execa('git', ['init', '--quiet'], { cwd: root });
  const service = await start(root);
  for (const [name, value] of Object.entries({ ...service.env, WAVE_HOME: join(root, '.git', 'wave') }))
    vi.stubEnv(name, value);
  const plan = (options: PlanOptions = {}, store = {}) =>
    planWave(
      { root, name: 'shop', warnings: [], config: Config.parse({ store: { ...service.store, ...store } }) },
      options,
    );
  const dispose = () => {
    vi.unstubAllEnvs();
    service.stop();
    removeScratch(root);
  };
  return { root, service, plan, source: openSource(root, (await plan()).source), dispose };
}
