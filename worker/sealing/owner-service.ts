// The embedded server has no login, so whatever it holds or hands out may be anyone's. Every call of the owner's goes
// through here: what is sent is sealed, and what comes back is vetted and opened. Code on this side sees plain
// payloads and only the owner's events, as it does on a server with access control. docs/architecture.md has the rules.

import { clientCalls } from './client-calls.js';
import { openContents, sealContents } from './contents.js';
import type { Keys } from './key.js';
import type { WorkflowService } from './proto.js';
import { Runs } from './runs.js';
import { workerCalls } from './worker-calls.js';

type Call = (request: object) => Promise<object>;

function wrapped(service: object, wrap: (call: Call) => Call): WorkflowService {
  const calls = Object.entries(service).map(([name, call]) => [name, wrap(call)]);
  return Object.fromEntries(calls) as WorkflowService;
}

export function ownerService(raw: WorkflowService, keys: Keys, namespace: string): WorkflowService {
  // Sealing comes beneath the calls that bind a payload to its place, so that nothing they leave goes out plain.
  const server = wrapped(raw, (call) => (request) => call(sealContents(keys.cipher, request)));
  const runs = new Runs(server, keys, namespace);
  const calls = { ...server, ...clientCalls(server, keys, runs), ...workerCalls(server, keys, runs) };
  return wrapped(calls, (call) => async (request) => openContents(keys.cipher, await call(request)));
}
