// Finds the owner's runs among all that the server has. Anyone can start a run, also under an id of Wave's.

import { INTERRUPTED } from '../../domain/wave/carry.js';
import type { Keys } from './key.js';
import { GRPC, grpcError, isNotFound, type ProtoEvent, type RunRef, type WorkflowService } from './proto.js';
import { knownRun, latestKnownRun, type OwnRun, type Vetted, vetEvents, vetStart } from './vetting.js';

type Execution = { workflowId?: string | null; runId?: string | null } | null | undefined;

interface HistoryPage {
  history?: { events?: ProtoEvent[] | null } | null;
  nextPageToken?: Uint8Array | null;
}

export const runOf = (execution: Execution): RunRef => ({
  workflowId: execution?.workflowId ?? '',
  runId: execution?.runId ?? '',
});

const unknown = (workflowId: string): Error => grpcError(GRPC.notFound, `workflow not found for ID: ${workflowId}`);

export class Runs {
  constructor(
    private readonly server: WorkflowService,
    private readonly keys: Keys,
    private readonly namespace: string,
  ) {}

  /**
   * Ends a run that Wave cannot use, to free its id. The request is unsigned, so that an owner's run is carried over.
   */
  async evict(run: RunRef): Promise<void> {
    const request = { namespace: this.namespace, workflowExecution: runOf(run), reason: INTERRUPTED };
    // Mostly the run has ended already. If not, whoever meets it next tries again.
    await this.server.terminateWorkflowExecution(request).catch(() => {});
  }

  /** Null for someone else's run, which is evicted. Passing the first event saves a call. */
  async own(run: RunRef, first?: ProtoEvent): Promise<OwnRun | null> {
    const own = knownRun(this.keys, run) ?? vetStart(this.keys, run, first ?? (await this.firstEvent(run)));
    if (!own) await this.evict(run);
    return own;
  }

  private async firstEvent(execution: RunRef): Promise<ProtoEvent | undefined> {
    const request = { namespace: this.namespace, execution, maximumPageSize: 1 };
    return (await this.server.getWorkflowExecutionHistory(request)).history?.events?.[0];
  }

  /** The run that is named or, with no run id, the owner's latest. Throws as the server does if there is none. */
  async find(execution: Execution): Promise<OwnRun> {
    const { workflowId, runId } = runOf(execution);
    const own = runId ? await this.own({ workflowId, runId }) : await this.latest(workflowId);
    if (!own) throw unknown(workflowId);
    return own;
  }

  private async latest(workflowId: string): Promise<OwnRun | null> {
    const request = { namespace: this.namespace, execution: { workflowId } };
    const { workflowExecutionInfo } = await this.server.describeWorkflowExecution(request);
    return (await this.own(runOf(workflowExecutionInfo?.execution))) ?? latestKnownRun(this.keys, workflowId);
  }

  /** Saves asking for the latest run's id, where its history shows it to be the owner's. */
  async latestHistory(workflowId: string): Promise<Vetted | null> {
    const request = { namespace: this.namespace, execution: { workflowId } };
    // A page's token names its run.
    const events = await this.eventsFrom(
      { workflowId, runId: '' },
      await this.server.getWorkflowExecutionHistory(request),
    );
    const runId = events[0]?.workflowExecutionStartedEventAttributes?.originalExecutionRunId ?? '';
    // The start of a run that was reset names the run that it was copied from.
    if (events.some((event) => event.workflowTaskFailedEventAttributes?.newRunId)) return null;
    const run = vetStart(this.keys, { workflowId, runId }, events[0]);
    return run && this.vet(run, events);
  }

  async findIfAny(workflowId: string | null | undefined): Promise<OwnRun | null> {
    return this.find({ workflowId }).catch((error) => (isNotFound(error) ? null : Promise.reject(error)));
  }

  /** Sends a request to the run that `find` gives. If a later one has replaced that meanwhile, it goes there. */
  async sendTo<Answer>(execution: Execution, send: (run: RunRef) => Promise<Answer>): Promise<Answer> {
    for (let run = runOf(await this.find(execution)); ; ) {
      try {
        return await send(run);
      } catch (error) {
        if (!isNotFound(error)) throw error;
        const later = runOf(await this.find(execution));
        if (later.runId === run.runId) throw error;
        run = later;
      }
    }
  }

  /** The events of this page and of all that follow it. */
  async eventsFrom(run: RunRef, first: HistoryPage): Promise<ProtoEvent[]> {
    const events = [...(first.history?.events ?? [])];
    for (let { nextPageToken } = first; nextPageToken?.length; ) {
      const request = { namespace: this.namespace, execution: runOf(run), nextPageToken };
      const page = await this.server.getWorkflowExecutionHistory(request);
      events.push(...(page.history?.events ?? []));
      nextPageToken = page.nextPageToken;
    }
    return events;
  }

  /** Vets a run's events. A run whose history is cut is ended, since the server would go on with it. */
  async vet(run: OwnRun, events: readonly ProtoEvent[]): Promise<Vetted> {
    // The server's internal services take a whole history from anyone, so a run that is known is no proof of its start.
    const [first] = events;
    if (first?.workflowExecutionStartedEventAttributes && !vetStart(this.keys, run, first))
      throw unknown(run.workflowId);
    const vetted = vetEvents(this.keys, run, events);
    if (vetted.isCut && !events.at(-1)?.workflowExecutionTerminatedEventAttributes) await this.evict(run);
    return vetted;
  }
}
