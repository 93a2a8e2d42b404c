import type { Executor } from './executor.js';

export const custom: Executor = {
  program: (config) => config.executors.custom?.command[0],
  remedy:
    'Set executors.custom.command in wave.config.json to a program and its arguments, such as ["node", "agent.mjs"].',
  invoke: ({ config, prompt, model }) => ({
    command: config.executors.custom?.command ?? [],
    stdin: prompt,
    env: { WAVE_MODEL: model ?? '' },
  }),
};
