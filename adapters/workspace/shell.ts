import { mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { printable, shellWord } from '../../domain/text.js';
import { repointedEnvironment } from '../checkout/inside.js';
import { outputTail, type RunEnd, runDurably } from '../processes/runner.js';
import { leasePorts } from '../system/port-ranges.js';
import type { Workspace } from './place.js';

export interface ShellResult {
  ok: boolean;
  /** How it ended, and the end of its output. */
  excerpt: string;
  log: string;
}

/** How often a command is started again after it was killed from outside, as in a reboot. */
const MOST_LIVES = 5;

export async function rowEnvironment({
  ref,
  place,
}: Pick<Workspace, 'ref' | 'place'>): Promise<Record<string, string>> {
  await mkdir(place.scratch, { recursive: true });
  const port = await leasePorts(place.dir);
  return { WAVE_NAME: ref.wave, WAVE_ROW: ref.row, WAVE_SCRATCH: place.scratch, WAVE_PORT: String(port) };
}

function describeEnd(end: RunEnd, minutes: number): string {
  if (end.kind === 'exited') return `exit code ${end.exitCode}`;
  if (end.kind === 'unstartable') return end.cause;
  return end.kind === 'timed-out' ? `ended after ${minutes} min, the limit in verify.minutes` : 'killed';
}

/** Runs a command from the configuration or the plan, at most once for a key. */
export async function runShell(workspace: Workspace, key: string, command: string, cwd: string): Promise<ShellResult> {
  const { minutes } = workspace.config.verify;
  // Without CI, a test runner may wait for a key.
  const env = { ...repointedEnvironment(workspace.place.root, cwd), CI: 'true', ...(await rowEnvironment(workspace)) };
  for (let life = 1; ; life++) {
    const dir = join(workspace.place.runs, life === 1 ? key : `${key}-life-${life}`);
    const end = await runDurably(
      { dir, command: ['sh', '-c', command], cwd, checkout: workspace.place.home, env, minutes },
      workspace.watch,
    );
    if (end.kind === 'died' && life < MOST_LIVES) continue;
    if (end.kind === 'exited' && end.exitCode === 0) return { ok: true, excerpt: '', log: dir };
    const output = printable(await outputTail(dir, 2000)).trim();
    return { ok: false, excerpt: `${output}\n(${describeEnd(end, minutes)})`.trim(), log: dir };
  }
}

/** An agent also gets `wave` on its PATH, wherever Wave is installed. */
export async function agentEnvironment(
  workspace: Pick<Workspace, 'ref' | 'place'>,
  cwd: string,
): Promise<Record<string, string>> {
  const bin = join(workspace.place.dir, 'bin');
  const command = [process.execPath, createRequire(import.meta.url).resolve('#cli')].map(shellWord).join(' ');
  await mkdir(bin, { recursive: true });
  await writeFile(join(bin, 'wave'), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
  const repointed = repointedEnvironment(workspace.place.root, cwd);
  const PATH = [bin, repointed.PATH, process.env.PATH].filter(Boolean).join(delimiter);
  return { ...repointed, PATH, ...(await rowEnvironment(workspace)) };
}
