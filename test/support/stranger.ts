// Someone who has none of the owner's files. Under root that is user 65534; otherwise a process that is not told of them.

import { execFileSync, fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { defaultPayloadConverter } from '@temporalio/common';

export const plain = (value: unknown) => ({ payloads: [defaultPayloadConverter.toPayload(value)] });

/** Every text in an answer, with bytes read as text. */
export function textsIn(value: unknown): string {
  if (ArrayBuffer.isView(value)) return Buffer.from(value as Uint8Array).toString('latin1');
  return typeof value === 'object' && value ? Object.values(value).map(textsIn).join('\n') : String(value);
}

/** The TCP ports on which a process that the test started listens. */
export function portsOf(pid: number) {
  if (process.platform !== 'linux') {
    const listed = execFileSync('lsof', ['-aPn', `-p${pid}`, '-iTCP', '-sTCP:LISTEN', '-Fn'], { encoding: 'utf8' });
    return [...listed.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port));
  }
  const open = readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return [];
    }
  });
  const LISTENING = '0A';
  return readFileSync(`/proc/${pid}/net/tcp`, 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter((cells) => cells[3] === LISTENING && open.includes(`socket:[${cells[9]}]`))
    .map((cells) => Number.parseInt(cells[1].split(':')[1], 16));
}

export type Stranger = ReturnType<typeof meetStranger>;

/** `address` is that of a server that the test started. */
export function meetStranger(address: string) {
  const child = fork(new URL('stranger.mjs', import.meta.url), { env: {}, execArgv: [], serialization: 'advanced' });
  child.setMaxListeners(0);
  function does(deed: string, ...args: unknown[]) {
    const id = randomUUID();
    child.send({ id, deed, args });
    return new Promise<ReturnType<typeof JSON.parse>>((resolve, reject) => {
      child.on('message', function hear(answer: { id: string; value?: unknown; error?: string }) {
        if (answer.id !== id) return;
        child.off('message', hear);
        if (answer.error) reject(new Error(answer.error));
        else resolve(answer.value);
      });
    });
  }
  const call = (method: string, body: object = {}) => does('grpc', Number(address.split(':')[1]), method, body);
  const history = async (workflowId: string, runId?: string) =>
    (await call('getWorkflowExecutionHistory', { execution: { workflowId, runId } })).history.events;
  return {
    does,
    call,
    history,
    signal: (workflowId: string, signalName: string, input?: object) =>
      call('signalWorkflowExecution', { workflowExecution: { workflowId }, signalName, input }),
    /** All that the server tells of every run that it lists. */
    async readEverything() {
      const { executions } = await call('listWorkflowExecutions');
      const told = [executions];
      for (const { execution } of executions)
        told.push(
          await history(execution.workflowId, execution.runId),
          await call('describeWorkflowExecution', { execution }),
        );
      return textsIn(told);
    },
    leave: () => child.disconnect(),
  };
}
