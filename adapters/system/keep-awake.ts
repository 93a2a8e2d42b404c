import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

// Each command holds off idle sleep while `cat` runs. `cat` ends when its pipe closes: on release, or if Wave dies.
const INHIBITORS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ['caffeinate', '-i', 'cat'],
  linux: ['systemd-inhibit', '--what=idle', '--who=Wave', '--why=Agents are at work', 'cat'],
};

/** How long sleep is still held off after the last release. The next agent usually starts within that time. */
const LINGER_MS = 2000;

let holds = 0;
let lingering: NodeJS.Timeout | undefined;
let pipe: Socket | undefined;

function inhibitSleep(): Socket | undefined {
  const inhibitor = INHIBITORS[process.platform];
  if (!inhibitor) return undefined;
  const [program, ...args] = inhibitor;
  try {
    const child = spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {});
    child.unref();
    return (child.stdin as Socket).on('error', () => {}).unref();
  } catch {
    return undefined;
  }
}

function letSleep(): void {
  pipe?.destroy();
  pipe = undefined;
}

/** Keeps the machine from idle sleep, where possible, until every caller has called the function that it got back. */
export function keepAwake(): () => void {
  holds++;
  clearTimeout(lingering);
  pipe ??= inhibitSleep();
  let released = false;
  return () => {
    if (released) return;
    released = true;
    if (--holds === 0) lingering = setTimeout(letSleep, LINGER_MS).unref();
  };
}
