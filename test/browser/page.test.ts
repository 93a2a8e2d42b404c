// One morning on the review page. The tests run in order, and every decision is made in the browser.
import { rm, writeFile } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { EMPTY_DRAFT } from '../../client/page/model.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { leavesProof } from '../support/pictures.js';
import { until } from '../support/sandbox.js';
import { gate, HUMAN, PUBLIC, planOf, type WaveBox } from '../support/waves.js';
import { launchChromium, openPage } from './chromium.js';
import { expectUsable, expectUsableOnPhone, PHONE, press, sees, waveOpen } from './review.js';

const MARKUP = '</script><img src=x onerror="document.title=1">';
const WAIT = { timeout: 60_000 };
const FILE = 'a/<img src=x> "é".js';
const finding = (severity: string, line: number, text: string, file = FILE) => ({ severity, file, line, text });
/** What git shows as no change, or as plain text. */
const UNSEEN = `printf 'one\\r\\ntwo' > a/ends.txt; printf 'is\\342\\200\\213Admin\\n' > a/word.txt; ln -s ends.txt a/link`;
const edit = (...lines: string[]) => ({
  edit: false as const,
  sh: `mkdir -p a; printf '%s\\n' ${lines.map((line) => `'${line}'`).join(' ')} >> '${FILE}'`,
});

const ROWS = {
  A: {
    title: `Export ${MARKUP.replaceAll('<', '\\<')}`,
    owns: '`a/`',
    lines: PUBLIC,
    worker: [
      {
        edit: false as const,
        result: { judgmentCalls: ['Zero is free.'] },
        sh: `${edit(`const tag = \`${MARKUP}\`;`, 'const cents = 1; // \u202e').sh}; ${UNSEEN}`,
      },
      {
        ...edit('const zero = 0;'),
        result: { judgmentCalls: ['Zero is free.'], followUps: [{ title: 'Handle yen', detail: 'It has no cents.' }] },
      },
      edit('const third = 3;'),
    ],
    reviewer: [
      { result: { verdict: 'changes-requested', findings: [finding('blocking', 1, 'Handle zero.')] } },
      {
        result: {
          findings: [finding('advisory', 2, `Mind ${MARKUP}`), finding('advisory', 1, 'List it here.', 'PLAN.md')],
          costUsd: 1.25,
        },
      },
    ],
  },
  B: {
    lines: PUBLIC,
    worker: [
      { result: { outcome: 'needs-context', questions: [{ question: 'How long?', options: ['A day', 'A week'] }] } },
      {},
    ],
  },
  C: {
    lines: [`Check: \`${leavesProof('checkout.png', 40)}; echo "expected $((1 + 1)) calls"; exit 1\``],
    worker: [{ sh: leavesProof('<img src=x>.png', 60) }],
  },
  // It is interrupted, and the budget must know what it had cost by then.
  D: {
    waitsOn: 'B',
    lines: HUMAN,
    worker: [
      { sh: `echo '{"costUsd": 0}' > "$WAVE_RESULT"; echo 'Reading ${MARKUP}'; ${gate('never')}` },
      // It clashes with A, and adapts to it.
      { sh: 'echo D > a/word.txt' },
      { edit: false as const, sh: 'echo A and D > a/word.txt' },
    ],
  },
};

let box: WaveBox;
let browser: Browser;
let served: Awaited<ReturnType<typeof waveOpen>>;
let page: Page;
const mishaps: string[][] = [];

async function tab(address: string, place = '') {
  const { page: opened, blocked } = await openPage(browser, address);
  opened.setDefaultTimeout(60_000);
  opened.on('pageerror', ({ message }) => blocked.push(message));
  mishaps.push(blocked);
  await opened.goto(address + place);
  return opened;
}

const listed = (group: string, id: string) => page.getByRole('region', { name: group }).locator(`a[href$="/${id}"]`);
async function open(group: string, id: string) {
  await page.getByRole('link', { name: 'All rows of' }).click();
  await listed(group, id).click();
}
const rulings = async (id: string) => (await box.spine()).rows.find(({ spec }) => spec.id === id)?.record.rulings;

beforeAll(async () => {
  browser = await launchChromium();
  box = await createWaveBox(ROWS, { apart: true, files: { 'a/ends.txt': 'one\ntwo\n' } });
  const { exitCode, stderr } = await box.start('--budget-usd', '20');
  expect(exitCode, stderr).toBe(3);
  served = await waveOpen(box);
  page = await tab(served.url);
});
afterAll(async () => {
  await Promise.all([browser?.close(), served?.close()]);
  await box?.dispose();
});

test('a request without the token, or from another origin, changes and reveals nothing', async () => {
  const { origin, host, port, pathname } = new URL(served.url);
  const approval = JSON.stringify({ action: 'approve', wave: 'w', row: 'A', shown: { head: null, stopId: null } });
  const ask = (path: string, headers: Record<string, string> = {}, body?: string) =>
    new Promise<[number | undefined, string]>((resolve, reject) =>
      request({ host: '127.0.0.1', port, path, headers, method: body ? 'POST' : 'GET' }, async (response) =>
        resolve([response.statusCode, (await response.toArray()).join('')]),
      )
        .on('error', reject)
        .end(body),
    );
  const wrong = `/${'x'.repeat(pathname.length - 2)}/`;
  const refused = await Promise.all([
    ...['/', '/overview', '//overview', wrong, `${wrong}overview`].map((path) => ask(path)),
    ask(`${wrong}act`, { origin }, approval),
    ask(`${pathname}overview`, { host: `example.com:${port}` }),
    ask(`${pathname}overview`, { origin: 'https://example.com' }),
    ask(`${pathname}overview`, { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'script' }),
    ask(`${pathname}act`, {}, approval),
    ...['null', 'https://example.com', 'http://127.0.0.1:1', `https://${host}`].map((other) =>
      ask(`${pathname}act`, { origin: other }, approval),
    ),
  ]);
  expect(new Set(refused.map(String))).toEqual(new Set(['403,Use the address that `wave open` printed.\n']));
  expect(
    await Promise.all([
      ask(`${pathname}overview`),
      ask(`${pathname}act`, { origin }, '{'),
      ask(`${pathname}act`, { origin }, JSON.stringify({ action: 'cancel', wave: 'w' })),
      ask(`${pathname}act`, { origin }, approval),
      ask(`${pathname}draft`, { origin }, JSON.stringify({ wave: '../w', about: 'A', draft: EMPTY_DRAFT })),
      ask(`${pathname}changes?wave=w&row=A&from=--stat&to=HEAD`),
    ]),
  ).toEqual([
    [200, expect.stringContaining('How long?')],
    [400, expect.stringContaining('not JSON')],
    [400, expect.stringContaining('malformed')],
    [400, expect.stringContaining('A has changed since you looked')],
    [400, expect.stringContaining('shows no wave')],
    [400, expect.stringContaining("commit's hash")],
  ]);
  expect(await rulings('A')).toEqual([]);
  expect(await box.wave('open', 'nope')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no wave "nope"'),
  });
  expect(await box.wave('open', '--port', port)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('cannot be used'),
  });
});

test('what needs a person comes first, and a row shows its evidence beside its diff, all as text', async () => {
  await sees(page, '4 things need you');
  await sees(page, '$1.25 of $20.00');
  await expectUsable(page, 'home');
  for (const key of ['j', 'j', 'k', 'Enter']) await page.keyboard.press(key);
  await sees(page, `Export ${MARKUP}`, 'h1');
  await sees(page, 'Sent back', '.rounds');
  expect(await page.getByText('Zero is free.').count()).toBe(1);

  const file = page.getByRole('article', { name: FILE });
  await file.locator('.token.keyword').first().waitFor();
  expect(await file.locator('.diff-code, .finding .words').allInnerTexts()).toEqual([
    `const tag = \`${MARKUP}\`;`,
    'const cents = 1; // ‹U+202E›',
    `Mind ${MARKUP}`,
    'const zero = 0;',
  ]);
  const drawn = (path: string) =>
    page.getByRole('article', { name: path }).locator('.diff-code, .remark').allInnerTexts();
  expect(await Promise.all(['a/ends.txt', 'a/word.txt', 'a/link'].map(drawn))).toEqual([
    ['one', 'two', 'one‹CRLF›', 'two‹no final newline›'],
    ['is‹U+200B›Admin'],
    [expect.stringContaining('It is a symbolic link'), 'ends.txt'],
  ]);
  await expectUsable(page, 'row');
  await page.getByLabel('Which changes').selectOption({ label: 'Since round 1' });
  await expect.poll(() => file.locator('.diff-code-insert').allInnerTexts(), WAIT).toEqual(['const zero = 0;']);
  expect([await page.title(), await page.locator('img').count()]).toEqual(['(4) repo · Wave', 0]);
});

test("a finding's link leads to it in a folded file, outside the changes, and from the transcript", async () => {
  const follow = async (place: string, text: string) => {
    await press(page, place);
    const found = page.locator('.work .finding:focus', { hasText: text });
    await found.waitFor();
    const { y, height } = await found.boundingBox();
    expect([y > 0, y + height < 900], place).toEqual([true, true]);
  };
  await page.setViewportSize(PHONE);
  await press(page, FILE);
  await page.getByRole('article', { name: FILE }).locator('.diff').waitFor({ state: 'detached' });
  await follow(`${FILE}:2`, 'Mind');
  await follow('PLAN.md:1', 'List it here.');
  await press(page, 'Transcript');
  await follow(`${FILE}:2`, 'Mind');
});

async function expectProof(shown: Page) {
  const drawn = () =>
    shown
      .locator('.picture')
      .evaluateAll((all) =>
        all.map((one) => [
          one.querySelector('.pill')?.textContent,
          one.querySelector('b')?.textContent,
          one.querySelector('img')?.naturalWidth,
        ]),
      );
  await expect.poll(drawn, WAIT).toEqual([
    ['From a check', 'checkout.png', 40],
    ['From the Worker', '<img src=x>.png', 60],
  ]);
}

test('pictures left as proof are drawn, each with its maker', async () => {
  await open('Needs you', 'C');
  await expectProof(page);
  await expectUsableOnPhone(page, 'proof');
  await open('Needs you', 'A');
});

test('the report is the same page with no server and no buttons that decide', async () => {
  const report = await tab(pathToFileURL(await box.must('report', 'w')).href);
  await sees(report, 'How long?');
  await expectUsable(report, 'report');
  await report.locator('a.line[href$="/C"]').click();
  await sees(report, 'expected 2 calls', '.failure');
  await expectProof(report);
  // Neither of its rounds passed the checks.
  await report.getByLabel('Which changes').selectOption({ label: 'Since round 1' });
  await expect.poll(() => report.locator('.diff-code-insert').allInnerTexts(), WAIT).toEqual(['C iteration 2']);
  await report.keyboard.press('k');
  await sees(report, 'A week', '.options');
  await report.keyboard.press('k');
  await sees(report, MARKUP, '.diff');
  expect([await report.title(), await report.locator('img, textarea, .decision button').count()]).toEqual([
    'Wave w',
    0,
  ]);
  await report.close();
});

test('comments outlast their tab and its server, go as one tell, and a second tab cannot approve the commit that they replaced', async () => {
  const file = () => page.getByRole('article', { name: FILE });
  for (const [line, text] of [
    [2, 'Name the unit.'],
    [3, 'Drop this.'],
  ]) {
    await file()
      .getByRole('button', { name: `Comment on line ${line}` })
      .click();
    await page.locator('textarea:focus').fill(String(text));
  }
  await press(page, 'Approve');
  await sees(page, 'No Worker has seen your 2 comments');
  await expectUsableOnPhone(page, 'unsent');
  await page.getByLabel('Tell the agent').fill('Nearly.');
  // Its list hears of the draft from the server.
  await page.keyboard.press('Escape');
  await page.keyboard.press('u');
  await listed('Needs you', 'A').getByText('unsent draft').waitFor();
  await page.close();
  await served.close();
  served = await waveOpen(box);
  page = await tab(served.url, '#/w/A');
  const other = await tab(served.url, '#/w/A');
  await sees(other, 'const zero', '.diff');
  // This tab hears of nothing until it has decided, as on a slow line.
  await other.route('**/row?*', (route) => route.fulfill({ status: 304 }));
  await other.getByLabel('Tell the agent').waitFor();
  await press(page, 'Send 2 comments');
  await sees(page, 'const third', '.diff');
  await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
  expect(await rulings('A')).toMatchObject([
    {
      action: 'tell',
      via: 'page',
      text: expect.stringMatching(
        /^Nearly\.\n\n.*\.js:2\n> const cents.*\nName the unit\.\n\n.*\.js:3\n> const zero = 0;\nDrop this\.$/,
      ),
    },
  ]);

  await press(other, 'Approve');
  await press(other, 'Approve as it is');
  await sees(other, /A has already been answered.*so nothing was done/, '.decision [role=alert]');
  await other.unroute('**/row?*');
  await sees(other, 'This row has changed since you opened it');
  expect(await other.locator('.work').innerText()).not.toContain('const third');
  expect(await other.locator('.decision .actions, .pending').count()).toBe(0);
  await expectUsable(other, 'stale');
  expect(await rulings('A')).toHaveLength(1);
  await press(other, 'Show the latest');
  await sees(other, 'const third', '.diff');
  await press(other, 'Approve');
  await sees(page, 'Ready', 'h1');
  await sees(page, /done, in commit/, '.asked');
  await other.close();
});

test('it outlasts the Temporal worker, and answers, parks and steers', async () => {
  await press(page, 'File it as a task');
  await sees(page, 'Filed as', '.ends');
  expect(await box.read('PLAN.md')).toContain('Handle yen');

  await box.stopWorker();
  await sees(page, 'Stalled', 'header');
  await open('Needs you', 'B');
  await sees(page, 'No Temporal worker is running');
  await expectUsableOnPhone(page, 'stalled');
  await press(page, 'A week');
  await sees(page, 'Live', 'header');
  await sees(page, 'Approval', 'h1');
  expect(box.calls('B')[1].brief).toContain('A week');

  await page.keyboard.press('j');
  await sees(page, 'expected 2 calls', '.failure');
  await writeFile(join((await box.json('show', 'w', 'C')).value.worktree, 'C.txt'), 'not committed\n');
  for (const [length, refusal] of [
    [8001, /8,000 characters/],
    [200_001, /over 200 KB of text/],
  ] as const) {
    await page.getByLabel('Tell the agent').fill('x'.repeat(length));
    await page.keyboard.press('Control+Enter');
    await sees(page, refusal, '.decision [role=alert]');
  }
  await page.getByLabel('Tell the agent').fill('It can wait.');
  await page.getByText('More', { exact: true }).click();
  await expectUsable(page, 'stuck');
  await press(page, /^Park/);
  await sees(page, /It was parked.*: It can wait/, '.decision');
  await sees(page, 'not committed', '.diff');
  await expectUsableOnPhone(page, 'parked');

  await page.keyboard.press('j');
  await press(page, 'It is done: start');
  await sees(page, `Reading ${MARKUP}`, '.log');
  await expectUsable(page, 'running');
  await page.keyboard.press('u');
  await listed('Running', 'D').waitFor();
  await page.getByRole('link', { name: 'Timeline' }).click();
  const agentTime = () => page.locator('.figures div', { hasText: 'Agent time' }).innerText();
  const before = await agentTime();
  await expect.poll(agentTime, WAIT).not.toBe(before);
  await page.keyboard.press('u');
  await press(page, 'Pause');
  await sees(page, 'Paused', '.toast');
  await listed('Running', 'D').click();
  await page.getByLabel('Tell the agent').fill('Stop waiting.');
  await page.keyboard.press('Control+Enter');
  await sees(page, 'the wave is paused', '.toast');
  await sees(page, 'waiting for its Worker to start', '.asked');
  await page.keyboard.press('u');
  await press(page, 'Resume');
  await listed('Waiting', 'D').getByText('It is not ready to land. It is built on B').click();
  expect(box.calls('D')[1].brief).toContain('Stop waiting.');
  await sees(page, 'It is not ready to land', '.decision');
  expect(await page.getByRole('button', { name: /^Land/ }).count()).toBe(0);
  await expectUsableOnPhone(page, 'barred');
});

test('a landing that fails says so at once, and a yes for rows that have changed is refused', async () => {
  await box.commit('File a follow-up');
  await open('Needs you', 'B');
  await press(page, 'Approve');
  await until(async () => (await box.row('D')).adaptedOn.length > 0);
  await box.settle();
  const other = await tab(served.url);
  await press(other, 'Land 3 rows');
  await sees(other, 'Merge A, B and D into');

  await box.write('B.txt', 'in the way\n');
  await press(page, 'Land this row');
  await press(page, 'Land');
  await sees(page, 'B.txt', '.decision.bad');
  await expectUsableOnPhone(page, 'failed');
  await rm(join(box.root, 'B.txt'));
  await press(page, 'Try again');
  await sees(page, 'Landed', 'h1');

  await press(other, 'Land');
  await sees(other, 'Row B has already landed, so nothing was done.', '.wave [role=alert]');
  await other.close();
});

test('an adapted row shows its own work alone, and lands as shown, with the row that it was adapted to', async () => {
  await box.settle();
  await box.stopWorker();
  await open('Ready to land', 'D');
  await page.getByLabel('Which changes').selectOption({ label: 'Since round 1' });
  await sees(page, 'Its earlier change conflicted here');
  expect(await page.locator('.file .path').allInnerTexts()).toEqual(['a/word.txt']);
  await press(page, 'Start one');
  await sees(page, 'Live', 'header');
  await press(page, 'Land with A');
  await expectUsableOnPhone(page, 'adapted');
  await press(page, 'Land');
  await sees(page, 'Landed', 'h1');
  expect(await box.git('show', 'trunk:a/word.txt')).toBe('A and D');
});

test('it shows why the wave cannot close, settles, and closes', async () => {
  await page.keyboard.press('u');
  await press(page, 'Close the wave');
  await sees(page, /A has 1 open disclosure/, '.wave [role=alert]');
  await listed('Done', 'A').click();
  await press(page, 'Accept');
  await sees(page, 'Accepted');
  await page.keyboard.press('u');
  await press(page, /^Settle/);
  await press(page, 'Accept all');
  await page.getByRole('button', { name: /^Settle/ }).waitFor({ state: 'detached' });
  await sees(page, 'Settled', '.toast');
  await press(page, 'Close the wave');
  await sees(page, 'closed', '.wave');
  expect(await box.git('ls-tree', '--name-only', 'trunk')).toMatch(/B\.txt\nD\.txt/);
  await page.getByRole('link', { name: 'Timeline' }).click();
  await sees(page, 'Stop waiting.', '.grid');
});

test("a campaign shows as it starts, and goes on to its next wave from the page's approval", async () => {
  await page.keyboard.press('u');
  await box.write('NEXT.md', planOf({ E: { lines: PUBLIC }, F: { waitsOn: 'E' } }));
  await box.commit('Plan more');
  await box.wave('autonomous', 'NEXT.md', '--name', 'c', '--yes');
  await page.getByRole('article', { name: 'Campaign c' }).waitFor();
  await listed('Needs you', 'E').click();
  await press(page, 'Approve');
  await sees(page, 'Landed', 'h1');
  await page.keyboard.press('u');
  await listed('Done', 'F').waitFor();
  expect(await box.git('ls-tree', '--name-only', 'trunk')).toContain('F.txt');

  const { exitCode, stdout } = await served.close();
  expect([exitCode, JSON.parse(stdout)]).toEqual([0, { url: served.url }]);
  await sees(page, 'The page has lost its server');
  expect(mishaps.flat()).toEqual([]);
});
