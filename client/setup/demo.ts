import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { git } from '../../adapters/git/git.js';
import { openProject, type Project } from '../../adapters/project/project.js';
import { waveHome } from '../../adapters/system/home.js';
import { roomFolder } from '../../domain/series/room/input.js';
import { packageFile } from '../../worker/home/files.js';
import { stopWorkers, workerSlot } from '../../worker/home/worker-slot.js';
import { initRoom } from '../start/series/room-files.js';

export const DEMO_WAVE = 'cart';
export const DEMO_ROOM = 'coupons';

const example = (path: string): string => packageFile(`examples/${path}`);

/** Copies the sample project into a new repository. With no executor, scripted agents stand in for the model. */
export async function createDemo(executor?: string, withRoom = false): Promise<Project> {
  const demos = join(waveHome(), 'demos');
  await mkdir(demos, { recursive: true, mode: 0o700 });
  const root = await mkdtemp(join(demos, 'cart-'));
  await cp(example('demo'), root, { recursive: true });
  const config = {
    executors: {
      default: executor ?? 'custom',
      custom: { command: [process.execPath, example('demo-agent/agent.mjs')] },
    },
    models: { standard: 'default', heavy: 'default' },
    verify: { profiles: [{ name: 'tests', commands: [{ command: 'node --test' }] }] },
  };
  await writeFile(join(root, 'wave.config.json'), `${JSON.stringify(config, null, 2)}\n`);

  if (withRoom) {
    await rm(join(root, 'PLAN.md'));
    await cp(example('demo-room'), join(root, roomFolder(DEMO_ROOM)), { recursive: true });
    await initRoom({ root }, DEMO_ROOM, 'quick');
  }
  await git(root, ['init', '--initial-branch=main']);
  // The demo must run for someone who has not set git up.
  const identity = { 'user.name': 'Wave demo', 'user.email': 'demo@example.com', 'commit.gpgsign': 'false' };
  for (const [key, value] of Object.entries(identity)) await git(root, ['config', key, value]);
  await git(root, ['add', '--all', '--verbose']);
  await git(root, ['commit', '--message', 'Add the cart']);
  return openProject(root);
}

/** Frees the memory of the demo's Temporal worker. A decision or `wave ui` starts it again. */
export async function stopDemoWorker({ root }: Project): Promise<void> {
  await stopWorkers([workerSlot(root)]);
}
