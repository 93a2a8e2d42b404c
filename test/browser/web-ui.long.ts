import { existsSync } from 'node:fs';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { payloadToJSON } from '@temporalio/common/proto-utils';
import type { Browser, Page } from 'playwright-core';
import { request } from 'undici';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createWaveBox } from '../scenarios/support/box.js';
import { until } from '../support/sandbox.js';
import { pidsIn } from '../support/scratch.js';
import { plain } from '../support/stranger.js';
import { HUMAN, PUBLIC, type WaveBox } from '../support/waves.js';
import { launchChromium, openPage, screenshot } from './chromium.js';
import { sees, serving } from './review.js';

const TITLE = 'Show <b>a | b</b> & [c] *as typed*';
const FINDING = '</details><script>document.title = "ran"</script><img src="pixel.png"> & "so on"';

let box: WaveBox;
let browser: Browser;

beforeAll(async () => {
  browser = await launchChromium();
  const changes = { verdict: 'changes-requested', findings: [{ severity: 'blocking', file: 'A.txt', text: FINDING }] };
  const rows = {
    A: { title: TITLE.replace(/[<[*]/g, '\\$&'), reviewer: [{ result: changes }, { result: { costUsd: 1.25 } }] },
    B: { title: 'Export a Money type', waitsOn: 'A', lines: PUBLIC },
    C: { title: 'Print a receipt', waitsOn: 'A, B', lines: ['Check: `test -f C.txt`'] },
    D: { title: 'Rotate the key', lines: HUMAN },
  };
  box = await createWaveBox(rows, { embedded: true });
  const { exitCode, stderr } = await box.start();
  expect(exitCode, stderr).toBe(3);
});
afterAll(() => Promise.all([browser?.close(), box?.dispose()]));

async function currentDetails(page: Page) {
  await page.getByRole('tab', { name: 'User Metadata' }).click();
  const details = page.frameLocator('#user-metadata-current-details');
  await details.locator('main').waitFor();
  return details;
}

async function tableOn(page: Page) {
  const rows = await (await currentDetails(page)).locator('tbody tr').allInnerTexts();
  return rows.map((row) => row.split('\t').map((cell) => cell.trim()));
}

async function sendDecision(page: Page, data: string) {
  await page.getByRole('button', { name: 'More Actions' }).click();
  await page.getByRole('menuitem', { name: 'Send a Signal' }).click();
  const form = page.locator('dialog[open]');
  await form.getByRole('button', { name: 'Select a signal' }).click();
  await form.getByRole('option', { name: 'decide' }).click();
  await form.locator('.cm-content').fill(data.trim());
  // The editor indents its JSON when it loses the focus, which moves the button.
  await form.locator('.cm-content').blur();
  await form.locator('.cm-line').nth(1).waitFor();
  await form.getByRole('button', { name: 'Submit' }).click();
  await form.waitFor({ state: 'hidden' });
}

/** Its calls need the token, and must come from its own page. */
async function expectLocked(address: string) {
  const { origin, hash } = new URL(address);
  const row = `${origin}/api/v1/namespaces/default/workflows/${encodeURIComponent(`${box.project}/w/D`)}`;
  const token = hash.replace('#token=', '');
  const statuses = async (headers: Record<string, string>, action: string) => {
    const body = JSON.stringify({ input: { payloads: [payloadToJSON(plain({ action }).payloads[0])] } });
    const calls = [
      request(`${row}/history`, { headers }),
      request(`${row}/signal/decide`, { method: 'POST', headers, body }),
    ];
    return (await Promise.all(calls)).map(({ statusCode }) => statusCode);
  };
  const own = { origin, 'wave-token': token };
  for (const headers of [
    { origin },
    { ...own, 'wave-token': `${token}x` },
    { ...own, origin: 'http://site.example' },
    { ...own, host: 'site.example:80', origin: 'http://site.example:80' },
  ])
    expect(await statuses(headers, 'approve')).toEqual([400, 400]);
  expect(await statuses(own, 'unknown')).toEqual([200, 200]);
}

test("a person reads the wave's question in the Web UI, approves from there, and sees the row finish", async () => {
  const processes = () => pidsIn(box.root);
  const before = processes();
  const { url, close } = await serving(box.spawn(['ui', 'w', '--json']));
  onTestFinished(async () => void (await close()));
  const { page } = await openPage(browser, `${new URL(url).origin}/`);
  await page.goto(url);
  await page.getByText('B: Export a Money type').first().waitFor();
  await page.locator('.cm-content', { hasText: `"project": "${box.project}"` }).waitFor();
  await expectLocked(url);
  expect(await tableOn(page)).toEqual([
    ['A', TITLE, 'ready'],
    ['B', 'Export a Money type', 'needs you'],
    ['C', 'Print a receipt', 'ready'],
    ['D', 'Rotate the key', 'waiting for you'],
  ]);
  const details = await currentDetails(page);
  expect(await details.locator('main').innerText()).toMatch(/B needs you.*\s+It changes the public API/);
  await screenshot(page, 'web-ui-wave');

  const [rowPage] = await Promise.all([
    page.waitForEvent('popup'),
    details.getByRole('link', { name: 'row B' }).click(),
  ]);
  const data = await (await currentDetails(rowPage)).locator('pre').innerText();
  await sendDecision(rowPage, data.replace('B.1', 'B.7'));
  const rowDetails = async () => {
    await rowPage.reload();
    return (await currentDetails(rowPage)).locator('main').innerText();
  };
  await expect
    .poll(rowDetails, { timeout: 60_000 })
    .toMatch(/The last decision was refused: Row B no longer asks that/);
  await screenshot(rowPage, 'web-ui-row');
  await sendDecision(rowPage, JSON.stringify({ ...JSON.parse(data), reason: 'Agreed in the browser' }));
  await rowPage.close();

  const states = async () => {
    await page.reload();
    return (await tableOn(page)).map(([, , state]) => state);
  };
  await expect.poll(states, { timeout: 60_000 }).toEqual(['ready', 'ready', 'ready', 'waiting for you']);
  expect((await box.json('spine', 'w')).value.rows[1].rulings).toMatchObject([
    { action: 'approve', text: 'Agreed in the browser' },
  ]);
  await close();
  await until(() => processes().every((pid) => before.includes(pid)));
});

test("the report shows the wave, loads nothing, and keeps agents' text as text", async () => {
  await box.wave('wait', 'w');
  const address = pathToFileURL(await box.must('report', 'w')).href;
  const { page, blocked } = await openPage(browser, address);
  await page.goto(address);
  await screenshot(page, 'report');
  const section = (name: string) => page.locator('section', { has: page.getByRole('heading', { name }) });

  expect(await page.locator('.track.critical b').allInnerTexts()).toEqual(['A', 'B', 'C']);
  const agents = page.locator('.track', { hasText: TITLE }).locator('.of-agent');
  const bars = await Promise.all((await agents.all()).map((bar) => bar.boundingBox()));
  expect(bars).toHaveLength(4);
  for (const [index, bar] of bars.slice(1).entries()) expect(bar.x).toBeGreaterThan(bars[index].x);
  expect(await section('Dependencies').locator('.edge').count()).toBe(3);
  expect(await page.locator('.wave').innerText()).toMatch(/checked together\s+3 ready/);
  expect(await section('Landing order').innerText()).toMatch(/Passed together\s+A → B → C/);

  expect(await section('Decisions').innerText()).toContain('Agreed in the browser');
  expect(await section('Cost').innerText()).toMatch(/reviewer\tcustom.*\$1\.25/);
  await page.locator('a.line', { hasText: TITLE }).click();
  expect(await section('History').innerText()).toContain(FINDING);
  expect([await page.title(), await page.locator('img').count(), blocked]).toEqual(['Wave w', 0, []]);
});

test('`wave open` hands the browser a private file, which leads to the page', async () => {
  const [program, told] = ['browser', 'told'].map((name) => join(box.stage, name));
  await writeFile(program, `#!/bin/sh\necho "$@" > '${told}'\n`, { mode: 0o755 });
  const { url, close } = await serving(box.spawn(['open', 'w', '--json'], { env: { BROWSER: program } }));
  onTestFinished(async () => void (await close()));
  const given = await until(async () => (await readFile(told, 'utf8').catch(() => '')).trim());
  expect(given).not.toContain(new URL(url).pathname.slice(1, -1));
  expect((await stat(new URL(given))).mode & 0o777).toBe(0o600);
  const page = await browser.newPage();
  await page.goto(given, { waitUntil: 'commit' });
  await sees(page, 'Export a Money type');
  await close();
  expect(existsSync(new URL(given))).toBe(false);
});
