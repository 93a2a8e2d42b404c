import { WaveError } from '../../domain/base/errors.js';
import type { Config } from '../../domain/config/config.js';
import type { Notice } from '../../domain/wave/notices.js';
import { proxiedFetch } from '../system/proxied-fetch.js';
import { jsonWithoutSecrets } from '../system/secrets/outgoing.js';
import { redact, strippedEnvironment } from '../system/secrets/secrets.js';
import { openProject } from './project.js';

const TIMEOUT = 15_000;

/** Slack would take an agent's `<!channel>` for a mention, and `<URL|words>` for a link that hides its address. */
const forSlack = (text: string): string => text.replace(/<(?=[!@#]|[a-z][\w+.-]*:|[^<>]*\|)/gi, '&lt;');

const HIDDEN_PATH = '/[redacted]';

/** What a wave stores of `notify`. A webhook's address is often its secret, so only its host goes into history. */
export const withoutWebhookPath = (target: NonNullable<Config['notify']>): Config['notify'] =>
  target.url ? { ...target, url: `${new URL(target.url).origin}${HIDDEN_PATH}` } : target;

/** The rest of the address is read from the checkout's configuration. */
async function wholeAddress(root: string, stored: string): Promise<string> {
  if (!stored.endsWith(HIDDEN_PATH)) return stored;
  const [{ origin }, current] = [new URL(stored), (await openProject(root)).config.notify?.url];
  if (current && new URL(current).origin === origin) return current;
  throw new WaveError(`notify.url in wave.config.json no longer leads to ${origin}. Put it back, or resume the wave.`);
}

/** A command gets the text as its last argument and the notice on stdin. A webhook gets the notice. */
export async function notify(
  root: string,
  { command, url }: NonNullable<Config['notify']>,
  given: Notice,
): Promise<void> {
  const notice: Notice = JSON.parse(await jsonWithoutSecrets(JSON.stringify(given)));
  const text = redact(notice.text);
  const [program, ...args] = command ?? [];
  if (program) {
    const input = JSON.stringify({ ...notice, text });
    const options = { cwd: root, input, env: strippedEnvironment(), extendEnv: false, timeout: TIMEOUT };
    const { execa } = await import('execa');
    const { failed, shortMessage } = await execa(program, [...args, text], {
      ...options,
      reject: false,
      stdout: 'ignore',
      stderr: 'ignore',
    });
    if (failed) throw new WaveError(`notify.command: ${shortMessage}`);
  }
  if (url) {
    const headers = { 'content-type': 'application/json' };
    const body = JSON.stringify({ ...notice, text: forSlack(text) });
    const response = await proxiedFetch(await wholeAddress(root, url), {
      method: 'POST',
      headers,
      body,
      signal: AbortSignal.timeout(TIMEOUT),
    });
    // The address is left out: a webhook's is often its secret.
    if (response.status >= 300) throw new Error(`notify.url answered ${response.status}`);
  }
}
