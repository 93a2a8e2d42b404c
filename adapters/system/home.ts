import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { slug } from '../../domain/text.js';

export function waveHome(): string {
  const { WAVE_HOME, XDG_STATE_HOME } = process.env;
  return WAVE_HOME ? resolve(WAVE_HOME) : join(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'wave');
}

/** The folder's name and a hash of its path, so that two clones never mix. */
export function checkoutName(root: string): string {
  return `${slug(basename(root)) || 'repo'}-${createHash('sha256').update(root).digest('hex').slice(0, 8)}`;
}

/** Holds one checkout's Temporal worker files, runs and worktrees. */
export function checkoutHome(root: string): string {
  return join(waveHome(), 'checkouts', checkoutName(root));
}
