import type { Client } from '@temporalio/client';

/** What the activities of one Temporal worker depend on. */
export interface HostContext {
  /** The top of the user's checkout on this host. */
  root: string;
  project: string;
  /** The host's id, which names its task queue and survives restarts. */
  host: string;
  client: Client;
}
