import { execa } from 'execa';
import { builtFile } from '../../worker/home/files.js';
import type { Sandbox } from './sandbox.js';

// Node cannot open a pseudo-terminal without a native module.
const IN_PTY = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
const SIZED = 'stty cols 200 rows 50 && exec "$@"';

/** Runs the built CLI on a real terminal, and presses a key once the question shows. */
export async function onTerminal({ root, env }: Sandbox, args: string[], question: string, key: string) {
  const command = ['sh', '-c', SIZED, 'sh', process.execPath, builtFile('client/cli/main.js'), ...args];
  const options = { cwd: root, env: { ...env, NO_COLOR: '1' }, extendEnv: false, reject: false };
  const running = execa('python3', ['-c', IN_PTY, ...command], options);
  let screen = '';
  running.stdout.on('data', (chunk) => {
    const wasAsked = screen.includes(question);
    screen += chunk;
    if (!wasAsked && screen.includes(question)) running.stdin.write(key);
  });
  return { exitCode: (await running).exitCode, screen };
}
