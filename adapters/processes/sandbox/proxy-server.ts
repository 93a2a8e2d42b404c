// The library's proxy for HTTP and SOCKS, put together for Linux. Its manager would add a port and a relay process.

import type { Socket } from 'node:net';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import { createMuxProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/mux-proxy.js';
import {
  canonicalizeHost,
  type DirectLookup,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import {
  createResolvedAddressGuard,
  isResolvedAddressDenied,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import { createSocksProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/socks-proxy.js';
import { allowedHosts, type Policy } from './policy.js';

/** `caller` is the name that a sandbox logs in with. */
export type OnRefusal = (address: string, caller: string | undefined) => void;

/** Returns the function that serves one connection. */
export async function proxyServer(
  { hosts, proxy }: Policy,
  proxyAuthToken: string,
  onRefusal: OnRefusal,
): Promise<(client: Socket) => void> {
  const allowedDomains = allowedHosts(hosts);
  function filter(port: number, host: string, caller?: string): boolean {
    const matches = (allowed: string): boolean =>
      matchesDomainPatternWithPort(canonicalizeHost(host) ?? host, port, allowed);
    const isAllowed = isValidHost(host) && allowedDomains.some(matches);
    if (!isAllowed) onRefusal(`${host}:${port}`, caller);
    return isAllowed;
  }
  // An allowed name must not lead to an address of this machine, or to a cloud's metadata.
  const guard = createResolvedAddressGuard({ allowedDomains });
  const lookupFor: DirectLookup = (port, caller) => (host, options, answer) =>
    guard.lookupFor(port)(host, options, (error, address, family) => {
      if (isResolvedAddressDenied(error)) onRefusal(`${host}:${port}`, caller);
      answer(error, address, family);
    });
  const shared = { parentProxy: resolveParentProxy(proxy), lookupFor, proxyAuthToken };
  const socks = createSocksProxyServer({ ...shared, filter });
  const either = createMuxProxyServer({
    httpServer: createHttpProxyServer({ ...shared, filter: (port, host, _, caller) => filter(port, host, caller) }),
    handleSocksConnection: (client) => socks.handleConnection(client),
  });
  await either.listenHttpBackend();
  return (client) => void either.server.emit('connection', client);
}
