import { openTracker } from '../../../adapters/hosted/open.js';
import type { Project } from '../../../adapters/project/project.js';
import { trackerStore } from '../../../adapters/sources/choose-source.js';
import { byId, labelledIssues } from '../../../adapters/sources/read-tracker.js';
import { UsageError } from '../../../domain/base/errors.js';
import { checkNames } from '../../../domain/base/ids.js';
import { listed } from '../../../domain/base/text.js';
import { SERVICES, TRACKER_KINDS } from '../../../domain/config/descriptors/services.js';
import type { WatchInput } from '../../../domain/series/state.js';
import type { StandingOrder } from '../../../domain/series/watch/state.js';
import { refuse, samplePlan } from '../../preflight/preflight.js';
import { refuseInsideRun } from '../../session/operator.js';
import { refuseIf } from '../../session/requests.js';
import { preflight, type StartOptions } from '../statement.js';
import type { Started } from '../wave.js';
import { type CheckedSeries, startSeries } from './start.js';

type Shared = 'name' | 'lane' | 'label' | 'land' | 'parallel' | 'executor' | 'model' | 'allowRed' | 'sandbox';

export interface StandingOrderOptions extends Pick<StartOptions, Shared | 'confirm' | 'progress' | 'signal'> {
  /** No new agent starts while this much has been spent in the last 24 hours. Needed unless the watch already runs. */
  budgetUsdPerDay?: number;
  /** The most rows that may be at work or wait for a person. */
  maxOpen?: number;
}

const USUAL_MAX_OPEN = 10;
const OUTSIDE_SANDBOX = 'The sandbox is off, so agents act with your rights on whatever a labelled issue says.';

async function orderOf(project: Project, options: StandingOrderOptions): Promise<StandingOrder> {
  const { label, budgetUsdPerDay = 0, maxOpen = USUAL_MAX_OPEN } = options;
  if (!(budgetUsdPerDay > 0 && Number.isFinite(budgetUsdPerDay)))
    throw new UsageError('A watch runs until it is cancelled, so it needs a limit: wave watch --budget-usd-per-day 20');
  refuseIf(Number.isInteger(maxOpen) && maxOpen > 0 ? null : '--max-open must be a whole number above 0.');
  const store = await trackerStore(project).catch(refuse);
  if (!store) {
    const trackers = TRACKER_KINDS.map((kind) => SERVICES[kind].title);
    throw new UsageError(
      `A watch takes issues from ${listed(trackers, 'or')}, and this project has none of them. Set store.kind in wave.config.json, or run files with \`wave start\` and \`wave add\`.`,
    );
  }
  const eligibility = label === undefined ? store.eligibility : [label.trim()];
  refuseIf(eligibility.length > 0 && eligibility.every(Boolean) ? null : 'Name the label to watch, with --label.');
  return { store: { ...store, eligibility }, maxOpen };
}

async function checkWatch(project: Project, options: StandingOrderOptions): Promise<CheckedSeries<WatchInput>> {
  const order = await orderOf(project, options);
  const { store } = order;
  const title = `Issues labelled ${listed(store.eligibility, 'or')}`;
  const plan = { ...(await samplePlan(project)), title, source: { kind: 'issues' as const, store } };
  const { statement: checked, trial } = await preflight(project, plan, {
    ...options,
    budgetUsd: options.budgetUsdPerDay,
  });
  const { config, flags } = checked.settings;

  const tracker = await openTracker(store);
  const labelled = byId(await labelledIssues(tracker, store.eligibility).catch(refuse)).size;
  return {
    statement: {
      ...checked,
      plan: { ...plan, rows: [] },
      order: { ...order, tracker: tracker.name, labelled },
      notes: [...checked.notes, ...(config.sandbox.enabled ? [] : [OUTSIDE_SANDBOX])],
    },
    trial,
    input: { order, settings: { config, flags: { ...flags, closesItself: true } } },
  };
}

/** States the standing order, and takes each labelled issue from then on. Attaches to a watch that runs already. */
export async function startWatch(project: Project, options: StandingOrderOptions = {}): Promise<Started> {
  refuseInsideRun();
  checkNames(options);
  const { name, lane = name ?? 'watch' } = options;
  return startSeries<WatchInput>(project, options, {
    kind: 'watch',
    lane,
    name,
    propose: async () => ({ usualName: 'watch', check: () => checkWatch(project, options) }),
  });
}
