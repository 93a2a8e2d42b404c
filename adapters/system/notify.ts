import type { Config } from '../../domain/config.js';
import type { Notice } from '../../domain/documents/notices.js';
import { WaveError } from '../../domain/errors.js';
import { jsonWithoutSecrets } from '../secrets/outgoing.js';
import { redact, strippedEnvironment } from './secrets.js';

const TIMEOUT = 15_000;

/** Slack would take an agent's `<!channel>` for a mention, and `<URL|words>` for a link that hides its address. */
const forSlack = (text: string): string => text.replace(/<(?=[!@#]|[a-z][\w+.-]*:|[^<>]*\|)/gi, '&lt;');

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
    const response = await fetch(url, { method: 'POST', headers, body, signal: AbortSignal.timeout(TIMEOUT) });
    // The address is left out: a webhook's is often its secret.
    if (!response.ok) throw new Error(`notify.url answered ${response.status}`);
  }
}
