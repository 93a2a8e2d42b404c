import { imgSources } from '../../../domain/base/markdown-tree.js';
import type { Download } from '../http/download.js';
import type { GitHub } from './api.js';

const UPLOAD_HOSTS = /^(private-)?user-images\.githubusercontent\.com$/;
const GUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** The signatures in the answer expire within minutes, so it is never taken from the cache. */
const AS_HTML = { mediaType: { format: 'full' }, headers: { 'cache-control': 'no-store' } };

/** The rendered text of an issue and its comments. */
async function renderedTexts({ octokit, at }: GitHub, issue_number: number): Promise<string> {
  const request = { ...at, issue_number, ...AS_HTML };
  const { data } = await octokit.issues.get(request);
  const comments = data.comments
    ? await octokit.paginate(octokit.issues.listComments, { ...request, per_page: 100 })
    : [];
  return [data, ...comments].map(({ body_html = '' }) => body_html).join('\n');
}

/**
 * Where to fetch a picture of an issue. An upload's own address refuses most tokens, and the rendered issue has a signed
 * one that needs none. So no token is ever sent for a picture.
 */
export async function locateOnGitHub(
  github: GitHub,
  site: URL,
  number: number,
  address: string,
): Promise<Download | null> {
  const own = (given: string): URL | null => {
    const url = URL.parse(given, site.href);
    const isUpload = url && (UPLOAD_HOSTS.test(url.host) || url.host.endsWith(`.${site.host}`));
    return url?.origin === site.origin || (isUpload && url.protocol === 'https:') ? url : null;
  };
  const url = own(address);
  const guid = url && GUID.exec(url.pathname)?.[0];
  if (!guid) return url && { url };
  const rendered = imgSources(await renderedTexts(github, number)).map(own);
  return { url: rendered.find((signed) => signed?.pathname.includes(guid)) ?? url };
}
