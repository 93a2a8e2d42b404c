import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { CliDescriptor } from '../../domain/config/descriptors/descriptor.js';

export function waveHome(): string {
  const { WAVE_HOME, XDG_STATE_HOME } = process.env;
  return WAVE_HOME ? resolve(WAVE_HOME) : join(XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'wave');
}

/** Where Wave keeps the programs that it has installed for itself. */
export const programCache = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'wave');

export const configHome = (): string => process.env.XDG_CONFIG_HOME || join(homedir(), '.config');

/** The user's own folder of an agent CLI's settings, login and conversations. */
export const cliHome = ({ sandbox }: Pick<CliDescriptor, 'sandbox'>, env: NodeJS.ProcessEnv): string =>
  env[sandbox.variable] || join(env.HOME ?? homedir(), sandbox.usual);

/** A path from a user's settings, with a leading `~` written out. */
export const expandHome = (path: string, home: string = homedir()): string => path.replace(/^~(?=\/|$)/, () => home);
