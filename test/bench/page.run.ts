// The review page with a very large wave and a very large diff. DELIVERED=499 runs every row, which takes minutes.
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../browser/chromium.js';
import { press, sees, waveOpen } from '../browser/review.js';
import { createWaveBox, HUMAN, PUBLIC, type ScriptedRow } from '../support/waves.js';

const ROWS = Number(process.env.ROWS ?? 500);
const DELIVERED = Number(process.env.DELIVERED ?? 10);
const LINES = 20_000;

/** Half of it in one file, and half in a hundred. */
const BIG_CHANGE = `mkdir big
code() { seq "$1" | sed 's/.*/export const price& = (cents: number): string => format(cents * &, "USD"); \\/\\/ &/'; }
code ${LINES / 2} > big/all.ts
for file in $(seq 100); do code ${LINES / 200} > big/part$file.ts; done`;

async function timed<Result>(name: string, work: () => Promise<Result>) {
  const began = performance.now();
  const result = await work();
  console.log(`${name}: ${((performance.now() - began) / 1000).toFixed(2)} s`);
  return result;
}

test(`${ROWS} rows and a diff of ${LINES} lines`, async () => {
  const rows: Record<string, ScriptedRow> = {
    BIG: { owns: '`big/`', lines: PUBLIC, worker: [{ edit: false, sh: BIG_CHANGE }] },
  };
  for (let row = 1; row < ROWS; row++) rows[`R${row}`] = { lines: row > DELIVERED ? HUMAN : [] };
  const box = await createWaveBox(rows);
  const { exitCode, stderr } = await box.start();
  expect(exitCode, stderr).toBe(3);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });

  const { url, close } = await timed('wave open, to its address', () => waveOpen(box));
  onTestFinished(async () => void (await close()));
  await timed('First view of the list', async () => {
    await page.goto(url);
    await page
      .locator('a.line')
      .nth(ROWS - 1)
      .waitFor();
  });
  for (const row of ['R1', 'R2', 'R3']) {
    await box.must('park', 'w', row);
    await timed(`From the end of "wave park ${row}" to the list`, () =>
      page.locator(`.group.done a[href$="/${row}"]`).waitFor(),
    );
  }
  await page.goto('about:blank');
  await timed('First view of the diff, in colour', async () => {
    await page.goto(`${url}#/w/BIG`);
    await page.locator('.diff .token').first().waitFor();
  });
  expect(await page.locator('.files summary').innerText()).toContain('+20,000');
  await timed('To its last file', async () => {
    await page.locator('.files button').last().dispatchEvent('click');
    await page.locator('.file:last-child .token').first().waitFor();
  });
  await timed('From pressing Approve to its effect', async () => {
    await press(page, 'Approve');
    await sees(page, /Running|Ready/, 'h1');
  });
});
