// Shows what a command is waiting for, so that a person never takes it for stuck.

import { readEnd } from '../../adapters/processes/output.js';
import { runFile } from '../../adapters/processes/run-folder.js';
import { redact } from '../../adapters/system/secrets/secrets.js';
import { type Step, withSteps } from '../../adapters/system/steps.js';
import { clip, oneLine } from '../../domain/base/text.js';
import { canRedraw, spinner, withLiveLines } from './live-lines.js';
import { progress } from './terminal.js';

type Begun = Step & { since: number };

/** In a log, a step that goes on is mentioned this often. */
const SIGN_OF_LIFE_MS = 30_000;
const LAST_BYTES = 16_384;

const titleOf = ({ what }: Step): string => clip(oneLine(redact(what)), 200);

function timeOf({ since }: Begun): string {
  const seconds = Math.floor((performance.now() - since) / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** A progress bar rewrites its line after a carriage return, which so counts as a line's end. */
async function lastLineOf({ run }: Step): Promise<string> {
  const output = run ? await readEnd(runFile(run, 'output'), LAST_BYTES).catch(() => '') : '';
  return redact(
    redact(output)
      .split(/[\r\n]/)
      .map(oneLine)
      .findLast(Boolean) ?? '',
  );
}

/** The time comes first, so that a long command does not push it off the screen. */
async function linesOf(begun: Begun): Promise<string[]> {
  const last = await lastLineOf(begun);
  return [`${spinner()} ${timeOf(begun)}  ${titleOf(begun)}`, ...(last ? [`  ${last}`] : [])];
}

/**
 * Runs the work, and shows its latest step, or `what` between steps. A terminal gets lines that are redrawn. A log gets
 * a line for each command, and a sign of life now and then.
 */
export async function showingSteps<T>(what: string, work: () => Promise<T>): Promise<T> {
  const whole: Begun = { what, since: performance.now() };
  const going = new Set<Begun>();
  const latest = (): Begun => [...going].at(-1) ?? whole;
  const isLive = canRedraw();
  const listened = (): Promise<T> =>
    withSteps((step) => {
      const begun = { ...step, since: performance.now() };
      going.add(begun);
      if (step.run && !isLive) progress(`Running ${titleOf(step)}`);
      return () => going.delete(begun);
    }, work);
  if (isLive) return withLiveLines(() => linesOf(latest()), listened);

  const signOfLife = (): void => {
    if (going.size > 0) progress(`After ${timeOf(latest())}, still at: ${titleOf(latest())}`);
  };
  const ticker = setInterval(signOfLife, SIGN_OF_LIFE_MS);
  return listened().finally(() => clearInterval(ticker));
}
