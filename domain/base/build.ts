import { naturalOrder } from './text.js';

/** Which Wave runs a workflow. Two builds with the same `engine` run the same workflow code. */
export interface Build {
  version: string;
  engine: string;
}

/** The first release's task queues have no version or engine in their names. */
const FIRST_RELEASE: Build = { version: '0.1.0', engine: 'first' };

/** The queue for workflows, and for activities that any host can do. Each build has its own, and replays no other's. */
export const projectQueue = (project: string, { version, engine }: Build): string =>
  `wave/${project}/${version}/${engine}`;

/** The queue for activities that touch one host's checkout, worktrees or runs. */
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
  `${what} was written by Wave ${version}, which is newer than this one. Install ${version} or later, as you did this one.`;
