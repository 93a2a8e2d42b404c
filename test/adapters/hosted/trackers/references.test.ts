import { expect, onTestFinished, test } from 'vitest';
import { startGitHub } from '../../../support/hosted/github.js';
import { startLinear } from '../../../support/hosted/linear.js';
import { linearSchema } from '../../../support/hosted/linear-schema.js';
import { bodyOf, checkoutFor, READY } from './support.js';

async function open(start) {
  const checkout = await checkoutFor(start);
  onTestFinished(checkout.dispose);
  const add = (more = '', fields = {}) =>
    checkout.service.addIssue({ title: 'Task', body: bodyOf('docs/ADR-1.md', more), labels: [READY], ...fields });
  return { ...checkout, add };
}

test('on GitHub, blockers are read as people and issue forms write them', async () => {
  const { add, plan, service } = await open(startGitHub);
  await add('### Blocked by\r\n\r\n_No response_\r\n\r\n');
  const forms = ['#1', '- [ ] #1', 'ACME/shop#1', 'https://github.com/acme/shop/issues/1#issuecomment-5'];
  for (const form of forms) await add(`## Blocked by\n\n${form}\n\n`);
  const { rows, failures } = await plan();
  expect([failures, rows.map(({ waitsOn }) => `${waitsOn}`)]).toEqual([[], ['', '1', '1', '1', '1']]);
  expect((await plan({ issues: ['https://github.com/acme/shop/issues/1'] })).rows).toMatchObject([{ id: '1' }]);

  await service.closeIssue('1', 'not_planned');
  expect((await plan()).nothingToRun).toContain('closed without being done');
  const unclear = await add('## Blocked by\n\n- the redesign\n- other/repo#1\n\n', {
    labels: ['risk/low', 'Risk/mechanical'],
  });
  expect((await plan({ issues: [unclear] })).failures).toMatchObject([
    { file: 'acme/shop#6', line: 1, cause: expect.stringContaining('Keep one') },
    { cause: expect.stringContaining('unknown risk "low"') },
    { line: 9, cause: expect.stringContaining('"the redesign"') },
    { line: 10, cause: expect.stringContaining('"other/repo#1"') },
  ]);
});

test('a risk label outranks the section, and the close phrase is given only where it means this issue', async () => {
  const { add, plan, service, source } = await open(startGitHub);
  await add('## Risk\n\nmechanical\n\n');
  await add('## Risk\n\nmechanical\n\n', { labels: [READY, 'risk/public-API-change'] });
  expect((await plan()).rows.map(({ risk }) => risk)).toEqual(['mechanical', 'public-API-change']);
  const phrase = (change) => source.closePhrase('1', { ...service.host, ...change });
  expect(await Promise.all([{}, { repo: 'acme/web' }, { apiUrl: 'https://example.com/api/v1' }].map(phrase))).toEqual([
    'Closes #1',
    'Closes acme/shop#1',
    null,
  ]);
});

test('on Linear, blockers are ids, links or relations, and rungs are states', async () => {
  const { add, plan, service, source } = await open(startLinear);
  await add('', { project: 'Loans' });
  for (const form of [
    'ENG-1',
    '- eng-1',
    '[ENG-1](https://linear.app/acme/issue/ENG-1/task)',
    'https://linear.app/acme/issue/ENG-1/task',
  ])
    await add(`## Blocked by\n\n${form}\n\n`);
  await service.block(await add(), 'ENG-1', 'related');
  const { rows, failures } = await plan();
  expect([failures, rows[0].files]).toEqual([[], ['docs/ADR-1.md']]);
  expect(rows.map(({ waitsOn }) => `${waitsOn}`)).toEqual(['', 'ENG-1', 'ENG-1', 'ENG-1', 'ENG-1', '']);
  expect((await plan({}, { project: 'loans' })).rows).toMatchObject([{ id: 'ENG-1' }]);
  await expect(plan({}, { project: 'Fines' })).rejects.toThrow('no project "Fines"');
  await expect(plan({}, { team: 'OPS' })).rejects.toThrow('no team "OPS"');
  expect(await source.closePhrase('ENG-1', {})).toBe('Fixes ENG-1');

  const seen = [];
  for (const rung of ['queued', 'in-flight', 'in-review', null]) {
    await source.mark('ENG-1', { wave: 'w', rung, flag: null });
    seen.push((await service.issue('ENG-1')).state);
  }
  expect(seen).toEqual(['Todo', 'In Progress', 'In Review', 'Backlog']);
  await service.closeIssue('ENG-1', 'Canceled');
  await source.mark('ENG-1', { wave: 'w', rung: 'in-flight', flag: null });
  expect((await service.issue('ENG-1')).state).toBe('Canceled');

  service.states.splice(3, 1);
  await expect(source.preflight()).rejects.toThrow('no state "In Review". Add it, or set store.states.inReview');
  expect(service.wire.faults).toEqual([]);
});

test("Linear's schema refuses an unknown field, argument or filter", async () => {
  const run = await linearSchema();
  const complaint = async (query, variables = {}) => (await run(query, variables, {})).errors[0].message;
  expect(await complaint('{ issue(id: "1") { body } }')).toContain('Cannot query field "body"');
  expect(await complaint('{ issue(key: "1") { id } }')).toContain('Unknown argument "key"');
  expect(
    await complaint('query($f: IssueFilter) { issues(filter: $f) { nodes { id } } }', { f: { label: {} } }),
  ).toContain('"label" is not defined');
});
