import { EventEmitter } from 'node:events';
import { Writable } from 'node:stream';
import { run } from '../../../client/cli/program.js';

/** Runs a command line in this process, with no terminal to ask on. `impatient` presses Ctrl-C at its first progress. */
export async function runCommand(words: string[], impatient = false) {
  const printed = { stdout: '', stderr: '' };
  const stream = (name: keyof typeof printed) =>
    new Writable({
      write(chunk, _, done) {
        printed[name] += chunk;
        if (impatient && name === 'stderr') terminal.emit('SIGINT');
        done();
      },
    });
  const terminal = Object.assign(new EventEmitter(), { stdin: {}, stdout: stream('stdout'), stderr: stream('stderr') });
  const exitCode = await run(terminal, words);
  return { exitCode, stdout: printed.stdout.replace(/\n$/, ''), stderr: printed.stderr.replace(/\n$/, '') };
}
