import type { ServiceDescriptor } from './descriptor.js';

export const gitea = {
  title: 'Gitea',
  secrets: ['GITEA_TOKEN'],
  environment: /^GITEA_/,
  forge: {
    servers: /^(gitea\.com)$/,
    apiUrlOf: (url: string): string => (url.endsWith('/api/v1') ? url : `${url}/api/v1`),
    webUrlOf: (apiUrl: string): string => apiUrl.replace(/\/api\/v1$/, ''),
  },
  tracker: {},
} satisfies ServiceDescriptor;
