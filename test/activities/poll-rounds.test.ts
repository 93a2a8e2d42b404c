import { expect, test } from 'vitest';
import { pollUntilNews } from '../../activities/delivery/poll-rounds.js';
import { OutageError, WaveError } from '../../domain/base/errors.js';

const EVENT = { row: 'A', revision: 1, event: { kind: 'closed' } };

/** The reading `failing` always throws. The other has an event in its tenth round. */
function pollWith(failing: string | null, error: Error) {
  const config = { host: { pollSeconds: 0.001 } };
  const readings = [null, ''].map((repo) => ({ repo, config, dueAt: 0, faults: 0 }));
  const tries = { failing: 0, other: 0 };
  async function read({ repo }) {
    if (repo !== failing) return ++tries.other === 10 ? [EVENT] : [];
    tries.failing++;
    throw error;
  }
  return { tries, poll: () => pollUntilNews(readings, read, new AbortController().signal) };
}

test.each([
  [null, new WaveError('The token is wrong.'), 1],
  ['', new WaveError('The token is wrong.'), 1],
  [null, new Error('A fault of unknown cause'), 4],
])('a reading that fails is reported once and put off, and the other goes on (%#)', async (repo, error, failing) => {
  const { tries, poll } = pollWith(repo, error);
  expect(await poll()).toEqual({ events: [], failures: [{ repo, cause: error.message }] });
  expect(await poll()).toEqual({ events: [EVENT], failures: [] });
  expect(tries).toEqual({ failing, other: 10 });
});

test('a rate limit is waited out unreported, and only by the reading that met it', async () => {
  const { tries, poll } = pollWith(null, new OutageError('Too many requests.', Date.now() + 600_000));
  expect(await poll()).toEqual({ events: [EVENT], failures: [] });
  expect(tries).toEqual({ failing: 1, other: 10 });
});
