import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { checkoutHome } from '../system/checkout-identity.js';
import { shortDigest } from '../system/digest.js';
import { helperProcesses } from './helper-process.js';
import type { Policy } from './sandbox/policy.js';

/** A sandbox's wrapper is kept for long, since its proxy takes longer to start than most commands take to run. */
const IDLE_MS = 15 * 60_000;

const ask = helperProcesses<unknown, unknown>('#run-wrapper', IDLE_MS);

/** Asks the wrapper that holds the proxy for this policy's hosts. Null if the wrapper died before it answered. */
export function askSandboxWrapper<Reply>(request: { sandbox: Policy }, checkout: string): Promise<Reply | null> {
  const { hosts, proxy } = request.sandbox;
  const folder = join(checkoutHome(checkout), 'sandbox', shortDigest([hosts, proxy]));
  mkdirSync(folder, { recursive: true });
  return ask(folder, request) as Promise<Reply | null>;
}
