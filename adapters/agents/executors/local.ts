import { createRequire } from 'node:module';
import type { Executor } from './executor.js';

/** A smoke test of a plan and its set-up, with no model. */
export const local: Executor = {
  program: () => process.execPath,
  remedy: 'Restart Wave with `wave down`: the Node that started it is gone.',
  invoke: ({ prompt }) => ({
    command: [process.execPath, createRequire(import.meta.url).resolve('#placeholder-agent')],
    stdin: prompt,
  }),
};
