import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { keepPictures, keptPicturePath } from '../../adapters/project/pictures.js';
import { fetchPictures } from '../../adapters/sources/task-pictures.js';
import { picturesIn } from '../../domain/base/markdown-tree.js';
import { giteaRepository } from '../support/hosted/gitea.js';
import { startGitHub } from '../support/hosted/github.js';
import { startGitLabIssues } from '../support/hosted/gitlab.js';
import { startLinear } from '../support/hosted/linear.js';
import { startLoopback } from '../support/hosted/loopback.js';
import { madeUp } from '../support/made-up.js';
import { png } from '../support/pictures.js';
import { makeScratch, removeScratch } from '../support/scratch.js';
import { checkoutFor, READY } from './hosted/trackers/support.js';

const HUGE = Buffer.concat([png(1), Buffer.alloc(5_000_000)]);
const SVG = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>');
const shown = (...addresses: string[]) => addresses.map((address) => `![shot](${address})`).join('\n\n');

function scratch() {
  const folder = makeScratch();
  onTestFinished(() => removeScratch(folder));
  return folder;
}

test('pictures are found however Markdown shows them, and not in code or comments', () => {
  const text = [
    '![a](a.png "A") ![b][shot] <img width="9" data-src="no" src="c?x=1&amp;y=2"> [d](<d 1.JPG>) ![a](a.png)',
    '`![no](no.png)` [page](page.html) <!-- <img src="no.png"> -->',
    '```\n![no](no.png)\n```',
    '[shot]: b',
  ];
  expect(picturesIn(text.join('\n\n'))).toEqual(['a.png', 'b', 'c?x=1&y=2', 'd 1.JPG']);
});

describe.each(
  Object.entries({ github: startGitHub, gitlab: startGitLabIssues, gitea: giteaRepository, linear: startLinear }),
)('%s', (_, start) => {
  test("gives an issue's pictures, leaves out the rest with a remark, and sends its token nowhere else", async () => {
    const { root, service, plan, source, dispose } = await checkoutFor(start);
    const elsewhere = await startLoopback(() => ({ status: 200, body: png(9) }));
    onTestFinished(dispose);
    onTestFinished(elsewhere.close);

    const id = await service.addIssue({ title: 'Mend the cart', labels: [READY] });
    const [good, ofColleague, ofStranger, huge, svg, moved] = [
      await service.upload(id, png(2)),
      await service.upload(id, png(3)),
      await service.upload(id, png(4)),
      await service.upload(id, HUGE),
      await service.upload(id, SVG),
      await service.upload(id, png(5)),
    ];
    await service.editIssue(id, 'self', { body: shown(good, huge, svg, moved, `${elsewhere.url}/a.png`) });
    await service.comment(id, 'colleague', shown(ofColleague));
    await service.comment(id, 'stranger', shown(ofStranger));
    service.wire.refuse(new RegExp(`^GET \\S*${moved.slice(-36)}`), {
      status: 302,
      headers: { location: `${elsewhere.url}/b.png` },
    });

    const request = { root, source: (await plan()).source, row: id, cache: join(root, '.git/pictures') };
    const { pictures, notices } = await fetchPictures(request, await source.readText(id));
    expect(pictures).toEqual([
      { address: good, type: 'png', bytes: png(2) },
      { address: ofColleague, type: 'png', bytes: png(3) },
    ]);
    expect(notices.map((notice) => notice.replace(/^The picture \S+ was left out: /, ''))).toEqual([
      'it is larger than 5 MB.',
      'it is not a PNG, JPEG, GIF or WebP image.',
      `it redirects to another host, ${new URL(elsewhere.url).host}.`,
      "it is not among the issue's uploads to the tracker.",
    ]);
    expect([elsewhere.log, service.wire.faults]).toEqual([[], []]);
  });
});

test('on Gitea, an attachment counts unless an outsider added it after the labelling, and the token opens nothing else', async () => {
  const { root, service, plan, source, dispose } = await checkoutFor(giteaRepository);
  onTestFinished(dispose);
  const id = await service.addIssue({ title: 'Mend the cart', by: 'stranger', body: 'See the picture.' });
  await service.upload(id, png(2), 'cart.png');
  await service.label(id, 'colleague', READY);
  await source.readText(id);
  await service.label(id, 'colleague', 'a second later');
  await service.upload(id, png(3), 'late.png');

  const request = { root, source: (await plan()).source, row: id, cache: join(root, '.git/pictures') };
  const text = await source.readText(id);
  expect(text.byOutsider).toBe(true);
  const other = `/api/v1/repos/${service.host.repo}`;
  const { pictures, notices } = await fetchPictures(request, { ...text, body: shown(other) });
  expect([pictures.map(({ bytes }) => bytes), notices]).toEqual([[png(2)], [expect.stringContaining('answered 404')]]);
});

test("a task file's pictures are read beside it, and never from outside the repository", async () => {
  const [root, outside] = [scratch(), scratch()];
  mkdirSync(join(root, 'plans/img'), { recursive: true });
  writeFileSync(join(root, 'plans/img/the cart.jpg'), png(2));
  writeFileSync(join(root, 'logo.png'), png(3));
  writeFileSync(join(root, '.env'), 'KEY=1');
  writeFileSync(join(outside, 'private.png'), png(4));
  symlinkSync(join(outside, 'private.png'), join(root, 'plans/link.png'));
  const request = { root, source: { kind: 'plan', path: 'plans/PLAN.md' }, row: 'W1', cache: outside };
  const refused = [
    'link.png',
    `../../${outside.split('/').at(-1)}/private.png`,
    '../.env',
    'gone.png',
    'https://example.com/a.png',
  ];
  const more = Array.from({ length: 5 }, (_, at) => `/logo.png?${at}`);
  const { pictures, notices } = await fetchPictures(request, {
    body: shown('img/the%20cart.jpg', ...refused, ...more),
    criteria: [],
  });

  expect(pictures.map(({ type, bytes }) => [type, bytes])).toEqual([
    ['png', png(2)],
    ...Array(4).fill(['png', png(3)]),
  ]);
  expect(notices).toEqual([
    ...[/no file inside/, /no file inside/, /not a PNG/, /no such file/, /only show files/].map((why) =>
      expect.stringMatching(why),
    ),
    '1 further picture was left out: the limit is 10 pictures.',
  ]);
});

test('proof is kept by its content, without links, scripts, secrets or huge files', async () => {
  const [root, proof, secret] = [scratch(), scratch(), madeUp('proof')];
  vi.stubEnv('ANTHROPIC_API_KEY', secret);
  onTestFinished(() => void vi.unstubAllEnvs());
  mkdirSync(join(proof, 'pages'));
  const files = {
    'pages/cart.png': png(2),
    'a.svg': SVG,
    'huge.png': HUGE,
    'key.png': Buffer.concat([png(3), Buffer.from(secret)]),
  };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(proof, name), bytes);
  writeFileSync(join(root, 'private.png'), png(4));
  symlinkSync(join(root, 'private.png'), join(proof, 'link.png'));
  symlinkSync(root, join(proof, 'linked'));

  const { pictures, notices } = await keepPictures(root, 'w', proof);
  expect(pictures.map((picture) => [picture.name, readFileSync(keptPicturePath(root, 'w', picture))])).toEqual([
    ['pages/cart.png', png(2)],
  ]);
  expect(notices.join('\n')).toMatch(
    /a.svg .*not a PNG.*\n.*huge.png .*5 MB.*\n.*key.png .*a secret.*\n.*link.png .*no file inside/,
  );
});
