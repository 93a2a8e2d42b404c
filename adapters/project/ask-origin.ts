import { apiUrlOf } from '../hosted/forge/address.js';
import { dig } from './folder.js';

const TIMEOUT_MS = 3000;

/** Asks a server for its version, with no credential, and follows it nowhere else. Forgejo answers as Gitea does. */
export async function isGitea(webUrl: string): Promise<boolean> {
  try {
    const url = `${apiUrlOf('gitea', webUrl)}/version`;
    const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
    const answer = await response.json();
    // One that shows nothing to strangers refuses in words of its own.
    if (response.status === 403) return /^Only signed in user/.test(String(dig(answer, 'message')));
    return response.ok && /^\d+\.\d+/.test(String(dig(answer, 'version')));
  } catch {
    return false;
  }
}
