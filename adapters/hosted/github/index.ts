import type { ForgeAdapter, ForgeAddress } from '../forge/forge.js';
import type { TrackerAdapter } from '../tracker/tracker.js';
import { webUrlOf } from './site.js';

const SERVERS = /^(?:ssh\.|www\.)?(github\.com|[\w-]+\.ghe\.com)$/;

export const github: ForgeAdapter & TrackerAdapter<ForgeAddress> = {
  servers: SERVERS,
  defaultSite: 'https://github.com',
  apiUrlOf(url) {
    const { hostname, pathname } = new URL(url);
    if (pathname !== '/' || hostname.startsWith('api.')) return url;
    return SERVERS.test(hostname) ? url.replace(/\/\/(www\.)?/, '//api.') : `${url}/api/v3`;
  },
  webUrlOf,
  openForge: async (address, options) => new (await import('./forge.js')).GitHubForge(address, options),
  openTracker: async (address) => new (await import('./tracker.js')).GitHubTracker(address),
};
