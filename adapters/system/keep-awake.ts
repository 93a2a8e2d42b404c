import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

// Each holds off idle sleep while `cat` runs, and `cat` ends when its pipe closes: on release, or when we die.
const INHIBITORS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ['caffeinate', '-i', 'cat'],
  linux: ['systemd-inhibit', '--what=idle', '--who=Wave', '--why=Agents are at work', 'cat'],
};

/** The next agent usually starts within this. */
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

/** Keeps the machine from idle sleep, where it has a way, until every caller has called what it was given. */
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
