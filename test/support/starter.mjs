// The small process of apart.ts. Its channel carries JSON, so bytes travel as base64.
import { execFile } from 'node:child_process';

process.on('message', ({ number, body: { program, args, input, ...options } }) => {
  const reply = (error, stdout) => process.send({ number, body: { failure: error?.message, stdout } }, () => {});
  const { stdin } = execFile(program, args, { ...options, encoding: 'base64', maxBuffer: Infinity }, reply);
  // A program may end without reading its input.
  stdin.on('error', () => {}).end(input, 'base64');
});
