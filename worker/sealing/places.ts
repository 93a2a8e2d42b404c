// A sealed payload names the one place for which it is good, and a signature the one act. Neither holds a secret.

type Part = string | null | undefined;
type EventId = number | { toString(): string } | null | undefined;

const named = (...parts: unknown[]): string => JSON.stringify(parts);

export const place = {
  /** For what need only be kept from view, since a signed workflow task vouches for it or nothing acts on it. */
  anywhere: '',
  start: (workflowId: Part, type: Part): string => named('start', workflowId, type),
  signal: (workflowId: Part, name: Part): string => named('signal', workflowId, name),
  activity: (runId: Part, activityId: Part, type: Part): string => named('activity', runId, activityId, type),
  outcome: (kind: 'completed' | 'failed' | 'cancelled', runId: Part, scheduled: EventId): string =>
    named(kind, runId, Number(scheduled)),
  /** An event that an earlier Wave wrote, with the number of events that each run of its history had then. */
  adopted: (lengths: Record<string, number>, eventId: EventId): string => named('adopted', lengths, Number(eventId)),
};

/** How many events the run had when it was sealed in place. Undefined unless the seal is for this event and run. */
export function adoptedLength(sealedFor: string | undefined, runId: string, eventId: EventId): number | undefined {
  if (!sealedFor?.startsWith('["adopted"')) return undefined;
  const [, lengths, id] = JSON.parse(sealedFor);
  return id === Number(eventId) ? lengths[runId] : undefined;
}

export const act = {
  task: (runId: Part, scheduled: EventId, digest: string): string => named('task', runId, Number(scheduled), digest),
  cancel: (runId: Part): string => named('cancel', runId),
  terminate: (runId: Part): string => named('terminate', runId),
};
