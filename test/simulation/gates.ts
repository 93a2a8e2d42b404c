// Every activity passes a gate. When the awaited one arrives, all gates close, and a person acts on a wave that stands still.

import { Context } from '@temporalio/activity';

/** The poller runs for as long as the wave. */
const POLLER = 'watchPullRequestsAndReplies';

/** The workflows' own plumbing, which is no step of a row or a landing. */
const UNGATED = ['readPast', 'keepJournals', 'endRows', 'laneHolder', 'awaitLane', 'pickHost', 'scribeSpine'];

const HEARTBEAT_MS = 1500;

export interface Step {
  /** The activity's name. A Worker that adapts its row is `adaptWorker`. */
  name: string;
  /** Null for a step of the wave or its merge queue. */
  row: string | null;
  /** The rows that it concerns. */
  rows: string[];
  isQueue: boolean;
}

export const isAdapting = ({ findings }) => /Adapt the change|conflict markers/.test(findings.join());

function stepOf(name: string, request): Step {
  const { workflowType } = Context.current().info;
  const row = workflowType === 'row' ? (request?.job?.ref.row ?? null) : null;
  return {
    name: name === 'runWorker' && isAdapting(request) ? 'adaptWorker' : name,
    row,
    rows: row ? [row] : (request?.entries?.map((entry) => entry.row) ?? []),
    isQueue: workflowType === 'queue',
  };
}

interface Observer {
  before(step: Step, request: unknown): unknown;
  after(step: Step, result: unknown): unknown;
}

export function createGates(observer: Observer) {
  const held = new Map<Step, () => void>();
  const running = new Set<Step>();
  const watching = new Set<Step>();
  let closesAt: (step: Step) => boolean = () => false;
  let passes: (step: Step) => boolean = () => true;
  let [stirredAt, begun, latest] = [performance.now(), 0, ''];

  async function hold(step: Step) {
    const context = Context.current();
    const beating = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
    try {
      await Promise.race([new Promise<void>((open) => held.set(step, open)), context.cancelled]);
    } finally {
      clearInterval(beating);
      held.delete(step);
    }
  }

  async function pass(name: string, activity, args: unknown[]) {
    const step = stepOf(name, args[0]);
    if (name === POLLER) {
      watching.add(step);
      return activity(...args).finally(() => watching.delete(step));
    }
    stirredAt = performance.now();
    // A local activity runs inside a workflow task, so holding it would keep the workflow from hearing anyone.
    if (!Context.current().info.isLocal && !UNGATED.includes(name)) {
      if (closesAt(step)) passes = () => false;
      if (!passes(step)) await hold(step);
    }
    running.add(step);
    begun++;
    latest = name;
    let result: unknown;
    try {
      await observer.before(step, args[0]);
      result = await activity(...args);
      return result;
    } finally {
      await observer.after(step, result);
      running.delete(step);
      stirredAt = performance.now();
    }
  }

  /** Opens the gates of these steps, now and as they come. */
  function open(which: (step: Step) => boolean) {
    passes = which;
    for (const [step, release] of held) {
      if (!which(step)) continue;
      held.delete(step);
      stirredAt = performance.now();
      release();
    }
  }

  return {
    wrap: (activities: object) =>
      Object.fromEntries(
        Object.entries(activities).map(([name, activity]) => [name, (...args) => pass(name, activity, args)]),
      ),
    open,
    close() {
      closesAt = () => false;
      passes = () => false;
    },
    /** Lets the wave run until such a step is due, unless one is held already. */
    runUntil(isAwaited: (step: Step) => boolean) {
      closesAt = isAwaited;
      stirredAt = performance.now();
      if (![...held.keys()].some(isAwaited)) open(() => true);
    },
    held: () => [...held.keys()],
    running: () => [...running],
    isWatching: () => watching.size > 0,
    quietMs: () => performance.now() - stirredAt,
    begun: () => begun,
    latest: () => latest,
  };
}
