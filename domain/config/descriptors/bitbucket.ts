import type { ServiceDescriptor } from './descriptor.js';

const SERVERS = /^(?:altssh\.|www\.)?(bitbucket\.org)$/;

export const bitbucket = {
  title: 'Bitbucket',
  secrets: ['BITBUCKET_TOKEN'],
  environment: /^BITBUCKET_/,
  forge: {
    servers: SERVERS,
    defaultSite: 'https://bitbucket.org',
    apiUrlOf(url: string): string {
      const { hostname, pathname } = new URL(url);
      if (pathname !== '/') return url;
      return `${SERVERS.test(hostname) ? url.replace(/\/\/(www\.)?/, '//api.') : url}/2.0`;
    },
    webUrlOf: (apiUrl: string): string => apiUrl.replace('//api.', '//').replace(/\/2\.0$/, ''),
  },
} satisfies ServiceDescriptor;
