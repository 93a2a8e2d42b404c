import { startWatch } from '../../start/series/watch.js';
import { defineCommand } from '../command.js';
import { amountFlag, countFlag, flag, LAND, RUN_FLAGS } from '../flags.js';
import { configuredProject, followStarted, startConfirmed } from '../starting.js';
import { isInteractive } from '../terminal.js';

export const watchCommand = defineCommand({
  usage: 'watch',
  flags: [
    flag('--label <label>', 'the label to watch (default: store.eligibility)'),
    amountFlag('--budget-usd-per-day <usd>', 'the most that it may spend in any 24 hours (required)'),
    countFlag('--max-open <n>', 'take no more while this many rows are at work or wait for you (default: 10)'),
    flag('--name <name>', "the watch's name (default: watch)"),
    ...RUN_FLAGS,
    LAND,
  ],
  async run(_, flags) {
    const project = await configuredProject({ label: flags.label ?? '' }, isInteractive() || flags.yes);
    const started = await startConfirmed(flags, (hooks) => startWatch(project, { ...flags, ...hooks }));
    return followStarted(project, started, flags);
  },
});
