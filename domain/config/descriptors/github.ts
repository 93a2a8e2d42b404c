import type { ServiceDescriptor } from './descriptor.js';

const SERVERS = /^(?:ssh\.|www\.)?(github\.com|[\w-]+\.ghe\.com)$/;

export const github = {
  title: 'GitHub',
  secrets: ['GITHUB_TOKEN', 'GH_TOKEN'],
  otherSecrets: ['GITHUB_ENTERPRISE_TOKEN', 'GH_ENTERPRISE_TOKEN'],
  lookup: 'gh auth token',
  environment: /^GH_/,
  forge: {
    servers: SERVERS,
    defaultSite: 'https://github.com',
    apiUrlOf(url: string): string {
      const { hostname, pathname } = new URL(url);
      if (pathname !== '/' || hostname.startsWith('api.')) return url;
      return SERVERS.test(hostname) ? url.replace(/\/\/(www\.)?/, '//api.') : `${url}/api/v3`;
    },
    webUrlOf: (apiUrl: string): string =>
      /\/api\/v\d$/.test(apiUrl) ? apiUrl.replace(/\/api\/v\d$/, '') : apiUrl.replace('//api.', '//'),
  },
  tracker: {},
} satisfies ServiceDescriptor;
