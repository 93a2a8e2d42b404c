import { naturalOrder } from './text.js';

/** Which Wave runs a workflow. Two builds with the same `engine` run the same workflow code. */
export interface Build {
  version: string;
  engine: string;
}

/** Its queues had no suffix. */
const FIRST_RELEASE: Build = { version: '0.1.0', engine: 'first' };

/** For workflows, and activities that any host can do. Only this build polls it, so no other ever replays them. */
export const projectQueue = (project: string, { version, engine }: Build): string =>
  `wave/${project}/${version}/${engine}`;

/** For activities that touch one host's checkout, worktrees or runs. */
export const hostQueue = (queueOfProject: string, host: string): string => `${queueOfProject}@${host}`;

export function buildOfQueue(queue: string): Build {
  const [, , version, engine] = queue.split('/');
  return version && engine ? { version, engine } : FIRST_RELEASE;
}

export const isSameBuild = (a: Build, b: Build): boolean => a.version === b.version && a.engine === b.engine;

export const isNewer = (a: Build, b: Build): boolean => naturalOrder(a.version, b.version) > 0;

export const nameOf = ({ version, engine }: Build): string =>
  engine === FIRST_RELEASE.engine ? version : `${version} (${engine})`;

export const needsUpgrade = (what: string, version: string): string =>
  `${what} was written by Wave ${version}, which is newer than this one. Install it: npm install -g wave-runner@${version}`;
