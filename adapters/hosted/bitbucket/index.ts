import type { ForgeAdapter } from '../forge/forge.js';

const SERVERS = /^(?:altssh\.|www\.)?(bitbucket\.org)$/;

export const bitbucket: ForgeAdapter = {
  servers: SERVERS,
  defaultSite: 'https://bitbucket.org',
  apiUrlOf(url) {
    const { hostname, pathname } = new URL(url);
    if (pathname !== '/') return url;
    return `${SERVERS.test(hostname) ? url.replace(/\/\/(www\.)?/, '//api.') : url}/2.0`;
  },
  webUrlOf: (apiUrl) => apiUrl.replace('//api.', '//').replace(/\/2\.0$/, ''),
  openForge: async (address, options) => new (await import('./forge.js')).BitbucketForge(address, options),
};
