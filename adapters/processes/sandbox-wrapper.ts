import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { checkoutHome } from '../system/checkout-identity.js';
import { shortDigest } from '../system/digest.js';
import { helperProcesses } from './helper-process.js';
import type { Policy } from './sandbox/policy.js';

/** Starting a sandbox's proxy takes longer than most of the commands that use it. */
const IDLE_MS = 15 * 60_000;

const ask = helperProcesses<unknown, unknown>('#run-wrapper', IDLE_MS);

/** Asks the wrapper that holds the proxy for this policy's hosts. Null if it died first. */
export function askSandboxWrapper<Reply>(request: { sandbox: Policy }, checkout: string): Promise<Reply | null> {
  const { hosts, proxy } = request.sandbox;
  const folder = join(checkoutHome(checkout), 'sandbox', shortDigest([hosts, proxy]));
  mkdirSync(folder, { recursive: true });
  return ask(folder, request) as Promise<Reply | null>;
}
