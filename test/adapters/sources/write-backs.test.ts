import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { beforeAll, describe, expect, inject, it, vi } from 'vitest';
import { openSource } from '../../../adapters/sources/index.js';
import { WaveError } from '../../../domain/base/errors.js';
import { StoreConfig } from '../../../domain/config/store.js';
import { layOutIssue, readIssue } from '../../../domain/sources/issue/read.js';
import { builtFile } from '../../../worker/home/files.js';
import { ISSUE, PLAN, planText, waveOf } from '../../domain/sources/examples.js';
import { makeScratch } from '../../support/scratch.js';

beforeAll(() => {
  vi.stubEnv('WAVE_HOME', makeScratch(inject('scratch')));
});

function sourceWith(file, ref, content) {
  const root = makeScratch(inject('scratch'));
  const path = join(root, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return { root, path, source: openSource(root, ref), read: () => readFileSync(path, 'utf8') };
}
const planWith = (content) => sourceWith('PLAN.md', { kind: 'plan', path: 'PLAN.md' }, content);
const issueWith = (content) =>
  sourceWith('.scratch/loans/issues/02-fines.md', { kind: 'issues', store: StoreConfig.parse({}) }, content);

const flagOf = (question) => ({
  kind: 'recoverable-stop',
  question,
  options: ['answer', 'park'],
  command: 'wave answer w 02 "…"',
});
const standing = (rung, flag = null) => ({ wave: 'w', rung, flag });
const date = '2026-04-01';

const hostile = fc
  .array(
    fc.constantFrom(
      ...[
        '\n',
        '\r',
        '\n\n',
        '## L2: x',
        '## Acceptance criteria',
        '- [ ] x',
        'Check: `x`',
        '**Status:** x',
        '**Files:** x',
      ],
      ...['| L9 | - | not started |', '---', '```', '````', '<!--', '$&', '> ', '    ', '\u2028', '\u001b[2J', 'word'],
    ),
    { maxLength: 8 },
  )
  .map((parts) => parts.join(''));
const saved = fc
  .record({
    mark: fc.constantFrom('', '\ufeff'),
    end: fc.constantFrom('\n', '\r\n', '  \n'),
    tight: fc.boolean(),
    cut: fc.boolean(),
  })
  .map(
    ({ mark, end, tight, cut }) =>
      (text) =>
        mark + (cut ? text.trimEnd() : text).replaceAll('\n\n', tight ? '\n' : '\n\n').replaceAll('\n', end),
  );
const standings = fc.array(
  fc
    .tuple(fc.constantFrom('queued', 'in-flight', 'in-review'), fc.option(hostile.map(flagOf), { freq: 2 }))
    .map((parts) => standing(...parts)),
  { minLength: 1, maxLength: 3 },
);
const seeded = { seed: 3, numRuns: 40 };

describe('a plan document', () => {
  it.each([
    [standing('in-flight'), 'running'],
    [standing('in-review'), 'running'],
    [standing('in-flight', flagOf('?')), 'STOPPED'],
    [standing('queued'), 'not started'],
    [standing(null), 'not started'],
  ])('shows %j as %s', async (marked, state) => {
    const { source, read } = planWith(PLAN.replace('L0 | not started', 'L0 | STOPPED'));
    await source.mark('L1', marked);
    expect(read()).toBe(PLAN.replace('L0 | not started', `L0 | ${state}`));
  });

  it('never overwrites DONE', async () => {
    const { source, read } = planWith(PLAN);
    await source.mark('L0', standing(null));
    expect(read()).toBe(PLAN);
  });

  it('completes rows in any order, once each, with their proofs and ticks, and marks others in between', async () => {
    const { source, read } = planWith(PLAN);
    const done = (commit: string, met: number[]) => ({ date, commit, pr: 'a.md', met, answers: [], rewrites: [] });
    await source.mark('L1', standing('in-flight'));
    await source.complete('L2', done('b'.repeat(40), []));
    await source.mark('L3', standing('in-flight'));
    await source.complete('L1', done('a'.repeat(40), [2]));
    await source.complete('L1', done('c'.repeat(40), [1]));
    await source.mark('L1', standing(null));
    expect(read()).toBe(
      PLAN.replace('L0 | not started | |', `L0 | DONE ${date} | aaaaaaaaaa |`)
        .replace('- | not started | |', `- | DONE ${date} | bbbbbbbbbb |`)
        .replace('L2 | not started', 'L2 | running')
        .replace('[ ] A holiday', '[x] A holiday'),
    );
  });

  it("keeps the file's mode, a link to it, and the user's edits, even a broken row", async () => {
    const { root, path, source, read } = planWith(PLAN);
    renameSync(path, join(root, 'real.md'));
    symlinkSync('real.md', path);
    chmodSync(path, 0o660);
    await source.mark('L1', standing('in-flight'));
    const edit = (text) => `Intro\n\n${text.replace('| L2 | - | not started', '| L2 | - | hm')}`;
    writeFileSync(path, edit(read()));
    await source.mark('L1', standing(null));
    expect([read(), statSync(path).mode & 0o777, lstatSync(path).isSymbolicLink()]).toEqual([edit(PLAN), 0o660, true]);
  });

  it('loses no write when several processes mark rows at once, and leaves no file behind', async () => {
    const rows = Array.from({ length: 24 }, (_, n) => ({ id: `R${n}` }));
    const { root, read } = planWith(planText(rows));
    const script = `
      const [module, root, ...ids] = process.argv.slice(1);
      const source = (await import(module)).openSource(root, { kind: 'plan', path: 'PLAN.md' });
      await Promise.all(ids.map((id) => source.mark(id, { wave: 'w', rung: 'in-flight', flag: null })));`;
    const args = ['--input-type=module', '-e', script, builtFile('adapters/sources/index.js'), root];
    await Promise.all(
      [0, 8, 16].map((from) => execa(process.execPath, [...args, ...rows.slice(from, from + 8).map(({ id }) => id)])),
    );
    expect(read()).toBe(planText(rows.map((row) => ({ ...row, state: 'running' }))));
    expect(readdirSync(root)).toEqual(['PLAN.md']);
  });

  it('leaves a file that is not UTF-8 as it is', async () => {
    const bytes = Buffer.from(PLAN.replace('—', '-').replace('Loans', 'Prêts'), 'latin1');
    const { source, path } = planWith(bytes);
    const error = await source.mark('L1', standing('in-flight')).catch((thrown) => thrown);
    expect(error).toEqual(new WaveError('PLAN.md:16: it is not UTF-8 text. Save it as UTF-8.'));
    expect(readFileSync(path)).toEqual(bytes);
  });

  it('says so when the row or the criterion is gone', async () => {
    const { source } = planWith(PLAN);
    await expect(source.readText('L7')).rejects.toThrow('row L7 is no longer in the table');
    await expect(source.rewriteCriterion('L1', { criterion: 3, text: 'x', date })).rejects.toThrow('lists 2 criteria');
  });

  it.each([
    ['L1', 2, 'A holiday moves the date', ''],
    ['L3', 1, 'A reader gets a mail two days before the date.', '- [ ] '],
  ])('rewrites one criterion of %s and no other byte', async (row, criterion, old, lead) => {
    const { source, read } = planWith(PLAN);
    for (const _ of [1, 2]) await source.rewriteCriterion(row, { criterion, text: 'New\n## text', date });
    expect(read()).toBe(PLAN.replace(old, `${lead}New ## text (rewritten ${date})`));
    expect((await source.readText(row)).criteria.at(-1)).toBe(`New ## text (rewritten ${date})`);
  });

  it('is back to its bytes after any marks and a release', () =>
    fc.assert(
      fc.asyncProperty(saved, standings, async (save, marks) => {
        const { source, read } = planWith(save(PLAN));
        for (const marked of [...marks, standing(null)]) await source.mark('L2', marked);
        expect(read()).toBe(save(PLAN));
      }),
      seeded,
    ));

  it('records any answer once, and it changes no row or criterion', () =>
    fc.assert(
      fc.asyncProperty(saved, fc.constantFrom('L1', 'L3'), hostile, hostile, async (save, row, question, text) => {
        const { source, read } = planWith(save(PLAN));
        const before = await source.readText(row);
        for (const _ of [1, 2]) await source.recordAnswer(row, { question, answer: `${text} use a_b*c`, date });
        const after = await source.readText(row);
        expect(after.criteria).toEqual(before.criteria);
        expect(after.body.split('use a_b*c')).toHaveLength(2);
        expect(waveOf(read().replace('\ufeff', '')).rows).toEqual(waveOf(PLAN).rows);
        if (save(PLAN).includes('\r')) expect(read()).not.toMatch(/[^\r]\n/);
      }),
      seeded,
    ));
});

describe('a Markdown issue', () => {
  const fields = (text) => {
    const { row, statuses } = readIssue('02', 'i.md', layOutIssue('i.md', text.replace('\ufeff', '')));
    return [statuses, row.findings, row.text.criteria, [...row.files, ...row.blockers].map(({ value }) => value)];
  };

  it('shows the rung and the flag', async () => {
    const { source, read } = issueWith(ISSUE);
    await source.mark('02', standing('in-flight', flagOf('Which currency?')));
    expect(read()).toContain(
      '**Status:** ready-for-agent\n**Wave-Status:** in-flight\n**Needs-Attention:** recoverable-stop\n',
    );
    expect(read()).toMatch(/\n## Needs-Attention\n[^#]*Which currency\?[^#]*wave answer w 02/);
    await source.mark('02', standing('in-review'));
    expect(read()).toBe(ISSUE.replace('**Risk', '**Wave-Status:** in-review\n**Risk'));
  });

  it('keeps a reply that was typed under the flag', async () => {
    const { source, read, path } = issueWith(ISSUE);
    await source.mark('02', standing('in-flight', flagOf('?')));
    writeFileSync(path, read().replace('"…"\n', '"…"\nEuros, I think.\n'));
    await source.mark('02', standing(null));
    expect(read()).toBe(ISSUE.replace('#01\n', '#01\nEuros, I think.\n'));
  });

  it('keeps its text and fields under any marks, and is back to its bytes on release', () =>
    fc.assert(
      fc.asyncProperty(saved, standings, async (save, marks) => {
        const { source, read } = issueWith(save(ISSUE));
        const before = await source.readText('02');
        for (const marked of marks) {
          await source.mark('02', marked);
          const once = read();
          await source.mark('02', marked);
          expect([read(), fields(once), await source.readText('02')]).toEqual([once, fields(ISSUE), before]);
        }
        await source.mark('02', standing(null));
        expect(read()).toBe(save(ISSUE));
      }),
      seeded,
    ));

  it('keeps any answer past the release, and it changes no field', () =>
    fc.assert(
      fc.asyncProperty(saved, hostile, async (save, text) => {
        const { source, read } = issueWith(save(ISSUE));
        await source.mark('02', standing('in-flight', flagOf(text)));
        for (const _ of [1, 2]) await source.recordAnswer('02', { question: text, answer: `${text} in euros`, date });
        await source.mark('02', standing(null));
        expect((await source.readText('02')).body.split('in euros')).toHaveLength(2);
        expect(fields(read())).toEqual(fields(ISSUE));
      }),
      seeded,
    ));

  it('rewrites one criterion and no other byte', async () => {
    const { source, read } = issueWith(ISSUE);
    await source.rewriteCriterion('02', { criterion: 1, text: 'It costs $& 0.30', date });
    expect(read()).toBe(ISSUE.replace('A late day costs 0.20', () => `It costs $& 0.30 (rewritten ${date})`));
  });
});
