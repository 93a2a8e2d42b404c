import type { ForgeAdapter, ForgeAddress } from '../forge/forge.js';
import type { TrackerAdapter } from '../tracker/tracker.js';

export const gitea: ForgeAdapter & TrackerAdapter<ForgeAddress> = {
  servers: /^(gitea\.com)$/,
  apiUrlOf: (url) => (url.endsWith('/api/v1') ? url : `${url}/api/v1`),
  webUrlOf: (apiUrl) => apiUrl.replace(/\/api\/v1$/, ''),
  // Forgejo answers as Gitea does.
  probe: {
    path: '/version',
    matches(status, { message, version }) {
      // A server that shows nothing to strangers refuses in words of its own.
      if (status === 403) return /^Only signed in user/.test(String(message));
      return status < 300 && /^\d+\.\d+/.test(String(version));
    },
  },
  openForge: async (address, options) => new (await import('./forge.js')).GiteaForge(address, options),
  openTracker: async (address) => new (await import('./tracker.js')).GiteaTracker(address),
};
