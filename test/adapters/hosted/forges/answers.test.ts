import { expect, onTestFinished, test, vi } from 'vitest';
import { GitHub } from '../../../../adapters/hosted/github/api.js';
import { startLoopback } from '../../../support/hosted/loopback.js';

// HTTP leaves it to the server whether a 304 repeats the `Link`.
test.each([false, true])(
  'a short page is asked for by its ETag, and a full one never hides the next (links in a 304: %s)',
  async (repeatsLink) => {
    const reviews = [1];
    const wire = await startLoopback(({ url, headers }) => {
      const page = Number(url.searchParams.get('page') ?? 1);
      const body = reviews.slice(2 * page - 2, 2 * page);
      const etag = `"${body}"`;
      url.searchParams.set('page', String(page + 1));
      const link = reviews.length > 2 * page && { link: `<${url}>; rel="next"` };
      return headers['if-none-match'] === etag
        ? { status: 304, headers: { ...(repeatsLink && link) } }
        : { status: 200, headers: { etag, ...link }, body };
    });
    vi.stubEnv('GITHUB_TOKEN', 'a-token-for-tests');
    onTestFinished(() => {
      wire.close();
      vi.unstubAllEnvs();
    });
    const { octokit, at } = new GitHub({ kind: 'github', apiUrl: `${wire.url}/api/v3`, repo: 'acme/shop' });
    const list = () => octokit.paginate(octokit.pulls.listReviews, { ...at, pull_number: 1, per_page: 2 });

    expect([await list(), await list(), wire.log.map(({ status }) => status)]).toEqual([[1], [1], [200, 304]]);
    for (const next of [2, 3]) {
      reviews.push(next);
      expect([await list(), await list()]).toEqual([reviews, reviews]);
    }
  },
);
