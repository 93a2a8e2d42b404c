// Counts Wave's requests to the GitHub stand-in.
import { expect, onTestFinished, test } from 'vitest';
import { PullRequestPoller } from '../../adapters/hosted/forge/pull-request-poller.js';
import { reviewReaderOf } from '../../adapters/hosted/forge/review-reader.js';
import { DeliveryConfig } from '../../domain/config/delivery.js';
import { cloneOf } from '../adapters/hosted/forges/support.js';
import { bodyOf, READY } from '../adapters/hosted/trackers/support.js';
import { createForgeBox } from '../support/hosted/forge-box.js';
import { startGitHub } from '../support/hosted/github.js';
import type { Exchange } from '../support/hosted/loopback.js';

const ROWS = 10;
const WATCHED = 50;
const { pollSeconds } = DeliveryConfig.parse({});

function report(what: string, log: Exchange[], per = 1) {
  const amount = (fits: (exchange: Exchange) => boolean) => log.filter(fits).length / per;
  const counted = amount(({ status }) => status !== 304);
  console.log(
    `${what}: ${log.length / per} requests, ${counted} not answered 304, ${amount(({ isWrite }) => isWrite)} writes`,
  );
}

test('requests for each row, from start to close', async () => {
  const forge = await startGitHub();
  const box = await createForgeBox(forge, {}, { store: { kind: 'github' }, host: { pollSeconds } });
  for (let row = 1; row <= ROWS; row++)
    await forge.addIssue({ title: 'Task', body: bodyOf(`${row}.txt`), labels: [READY] });
  await box.must('start', '--name', 'w', '--yes');
  for (const { head } of (await box.status()).rows) await forge.reportCi(`${head}`, 'passed');
  await box.must('land', 'w');
  await box.must('close', 'w');
  expect(box.landedFiles()).toHaveLength(ROWS);
  report(`Each row of ${ROWS}`, forge.wire.log, ROWS);
});

test('requests for each idle hour of watching', async () => {
  const forge = await startGitHub();
  const clone = await cloneOf(forge);
  onTestFinished(clone.dispose);
  const watched = [];
  for (let row = 1; row <= WATCHED; row++) {
    const pr = await clone.forge.open(await clone.propose(`row-${row}`));
    await forge.reportCi(pr.head, 'passed');
    watched.push({
      row: String(row),
      repo: '',
      revision: 1,
      base: 'trunk',
      head: pr.head,
      pr,
      observed: [],
      stopped: false,
    });
  }
  const poller = new PullRequestPoller(clone.forge);
  const reviews = reviewReaderOf(clone.forge, { wave: 'w', run: 'r' });
  for (const hour of [1, 2, 3]) {
    forge.wire.log.length = 0;
    for (let round = 0; round < 3600 / pollSeconds; round++) {
      const began = Date.now();
      // With host.replies, once for the PRs and once for the issues.
      for (const _ of ['PRs', 'issues']) expect(await clone.forge.conversations.replies(0)).toEqual([]);
      expect(await reviews.read(async () => ({ prs: watched.map(({ pr }) => pr), isComplete: true }))).toEqual([]);
      expect(await poller.round(watched, began)).toEqual([]);
    }
    report(`Hour ${hour} of watching ${WATCHED} PRs`, forge.wire.log);
  }
});
