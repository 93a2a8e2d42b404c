import type { Project } from '../../adapters/project/project.js';
import { type Status, waitForWave, waveStatus } from '../read/status.js';
import type { Started, StartOptions, Statement } from '../start/wave.js';
import type { Outcome } from './command.js';
import { displayed, type Followed } from './live.js';
import { settledOutcome } from './outcomes.js';
import { renderStatement } from './render/statement.js';
import { renderStatus } from './render/status.js';
import { confirm, interruptible, progress } from './terminal.js';

/** Runs a start that states its wave and asks, unless `yes`. `advise` may add a line before the question. */
export function stated<T>(
  { yes, advise }: { yes?: boolean; advise?: (statement: Statement) => void },
  start: (hooks: Pick<StartOptions, 'signal' | 'progress' | 'confirm' | 'unasked'>) => Promise<T>,
): Promise<T> {
  const agree = async (statement: Statement): Promise<boolean> => {
    progress(renderStatement(statement));
    if (yes) return true;
    advise?.(statement);
    return confirm('Start it?');
  };
  return interruptible((signal) => start({ signal, progress, confirm: agree, unasked: yes }));
}

export const followWave = (project: Project, name: string, until?: (status: Status) => boolean): Promise<Followed> =>
  displayed((watch) => waitForWave(project, name, { ...watch, progress, until }));

export async function followStarted(project: Project, { name, attached }: Started, detach?: boolean): Promise<Outcome> {
  if (attached) progress(`${name} has already started, and keeps the settings that it started with.`);
  const isOver = ({ settled, series }: Status): boolean => settled && (!series?.watch || series.ended !== null);
  if (!detach) return settledOutcome(await followWave(project, name, isOver));
  const status = await waveStatus(project, name);
  const next = status.settled
    ? status.next
    : [...status.next, `wave ${status.series?.watch ? 'status' : 'wait'} ${name}`];
  return { json: status, text: renderStatus({ ...status, next }) };
}
