import type { Client } from '@temporalio/client';
import type { HistoryEvent } from './events.js';

/** With no `runId`, the latest run. */
type Execution = { workflowId: string; runId?: string };

/** A workflow's history, kept up to date by long polls. */
export class HistoryTail {
  readonly events: HistoryEvent[] = [];
  /** False once the workflow has closed or the connection has failed. */
  live = true;
  // Each poll has its own controller, since the client never removes its listener from a signal.
  private poll = new AbortController();

  constructor(client: Client, execution: Execution, onEvents: (events: HistoryEvent[]) => void = () => {}) {
    void Promise.allSettled([this.pump(client, execution, onEvents)]).then(() => this.stop());
  }

  private async pump(client: Client, execution: Execution, onEvents: (events: HistoryEvent[]) => void): Promise<void> {
    const request = { namespace: client.options.namespace, execution, waitNewEvent: true };
    let nextPageToken: Uint8Array | undefined;
    do {
      this.poll = new AbortController();
      const page = await client.withAbortSignal(this.poll.signal, () =>
        client.workflowService.getWorkflowExecutionHistory({ ...request, nextPageToken }),
      );
      const events = page.history?.events ?? [];
      // Events are stored by id, since the server may send the events of a pending workflow task twice.
      for (const event of events) this.events[Number(event.eventId) - 1] = event;
      onEvents(events);
      nextPageToken = page.nextPageToken;
    } while (this.live && nextPageToken?.length);
  }

  stop(): void {
    this.live = false;
    this.poll.abort();
  }
}
