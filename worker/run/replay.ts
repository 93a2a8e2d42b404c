import { DefaultLogger, IllegalStateError, Runtime, Worker } from '@temporalio/worker';
import { builtFile } from '../home/files.js';

export interface StoredHistory {
  workflowId: string;
  /** In Temporal's JSON form. */
  history: unknown;
}

/** Each failure is returned to the caller, so the SDK's own log would only repeat it. */
function silenceRuntime(): void {
  try {
    const logging = { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } as const;
    Runtime.install({
      logger: new DefaultLogger('ERROR', () => {}),
      telemetryOptions: { logging },
      shutdownSignals: [],
    });
  } catch (error) {
    // The program that uses this library has a runtime of its own.
    if (!(error instanceof IllegalStateError)) throw error;
  }
}

/** The SDK wraps an error of the workflow's code in a dump of its own structures. */
function causeOf(error: Error): string {
  return /Failure \{ message: "((?:[^"\\]|\\.)*)"/.exec(error.message)?.[1] ?? error.message;
}

/** Runs this build's workflow code over each history, with no server and no activity. Returns what did not fit. */
export async function replayHistories(histories: StoredHistory[]): Promise<string[]> {
  silenceRuntime();
  const workflowBundle = { codePath: builtFile('workflow-bundle.js') };
  const faults: string[] = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, histories)) {
    if (error) faults.push(`The workflow ${workflowId} does not replay: ${causeOf(error)}`);
  }
  return faults;
}
