import { type StandingOrderOptions, startWatch } from '../../start/series/watch.js';
import type { Call, Outcome } from '../command.js';
import { configuredProject } from '../first-wave.js';
import { followStarted, stated } from '../starting.js';

type Flags = StandingOrderOptions & { yes?: boolean; detach?: boolean };

export async function run({ options: flags }: Call<Flags>): Promise<Outcome> {
  const project = await configuredProject({ label: flags.label ?? '' }, flags);
  const started = await stated(flags, (hooks) => startWatch(project, { ...flags, ...hooks }));
  return followStarted(project, started, flags.detach);
}
