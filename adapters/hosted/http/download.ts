import { WaveError } from '../../../domain/base/errors.js';
import { MOST_PICTURE_BYTES, TOO_LARGE } from '../../../domain/base/pictures.js';
import { proxiedFetch } from '../../system/proxied-fetch.js';

export interface Download {
  url: URL;
  /** Sent with the first request, and after no redirect. */
  authorization?: string;
  /** Wave made the address from an upload's id, so a redirect is the tracker's own way to its storage. */
  isStored?: boolean;
}

const MOST_REDIRECTS = 3;
const TIMEOUT_MS = 30_000;

async function readAtMost(body: Response['body']): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MOST_PICTURE_BYTES) throw new WaveError(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Fetches a picture from one host. An issue's author chooses the address, so no redirect from it leads to another. */
export async function downloadPicture({ url, authorization, isStored }: Download, redirects = 0): Promise<Buffer> {
  const { status, headers, body } = await proxiedFetch(url.href, {
    headers: authorization ? { authorization } : {},
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (status === 200) return readAtMost(body);
  await body?.cancel();
  const next = status >= 300 && status < 400 && URL.parse(headers.get('location') ?? '', url.href);
  if (!next || redirects === MOST_REDIRECTS) throw new WaveError(`${url.host} answered ${status}`);
  if (next.origin !== url.origin && !(isStored && next.protocol === 'https:'))
    throw new WaveError(`it redirects to another host, ${next.host}`);
  return downloadPicture({ url: next }, redirects + 1);
}
