import type { Dispatcher } from 'undici';

const VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];

/** One proxy agent for each set of the variables' values. An agent reads NO_PROXY anew for every request. */
const agents = new Map<string, Dispatcher>();

/** Node's own `fetch` pays no heed to HTTPS_PROXY. */
export async function proxiedFetch(
  url: string,
  init: RequestInit,
): Promise<Pick<Response, 'status' | 'headers' | 'text' | 'body'>> {
  const key = VARIABLES.map((name) => process.env[name] ?? '').join(' ');
  if (!key.trim()) return fetch(url, init);
  const undici = await import('undici');
  const dispatcher = agents.get(key) ?? new undici.EnvHttpProxyAgent();
  agents.set(key, dispatcher);
  const { method, body, signal, redirect } = init;
  const headers = [...new Headers(init.headers)];
  const response = await undici.fetch(url, {
    method,
    body: body as string | undefined,
    signal,
    redirect,
    headers,
    dispatcher,
  });
  return {
    status: response.status,
    headers: new Headers([...response.headers]),
    body: response.body as Response['body'],
    text: () => response.text(),
  };
}
