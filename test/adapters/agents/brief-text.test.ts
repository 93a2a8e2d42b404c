import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { briefText } from '../../../adapters/agents/brief-text.js';
import { Config } from '../../../domain/config/config.js';
import { makeScratch } from '../../support/scratch.js';

const BRIEF = { rules: 'The rules.', facts: 'It costs $& or {{task}}.' };

function briefWith(template: string | Buffer, role: 'worker' | 'reviewer' = 'worker', config = {}) {
  const root = makeScratch(inject('scratch'));
  writeFileSync(join(root, 'kickoff.md'), template);
  writeFileSync(join(root, 'own.md'), 'Our own.');
  return briefText(root, Config.parse({ plan: { kickoff: 'kickoff.md' }, ...config }), role, BRIEF);
}

test("plan.kickoff replaces the Worker's rules, and the facts stand at {{task}} or follow it", async () => {
  expect(await briefWith('\ufeffBefore. {{task}} After.')).toBe(`Before. ${BRIEF.facts} After.\n`);
  expect(await briefWith('Be brief.')).toBe(`Be brief.\n\n${BRIEF.facts}\n`);
});

test("plan.kickoff is not the Reviewer's, and gives way to briefs.worker.template", async () => {
  expect(await briefWith('Be brief.', 'reviewer')).toBe(`The rules.\n\n${BRIEF.facts}\n`);
  const briefs = { worker: { template: 'own.md' } };
  expect(await briefWith('Be brief.', 'worker', { briefs })).toBe(`Our own.\n\n${BRIEF.facts}\n`);
});

test('a missing plan.kickoff is named', async () => {
  await expect(briefWith('', 'worker', { plan: { kickoff: 'gone.md' } })).rejects.toThrow(/plan\.kickoff.*gone\.md/);
});

test('a template that was saved as UTF-16 is refused, not handed on garbled', async () => {
  await expect(briefWith(Buffer.from('\ufeffBe brief.', 'utf16le'))).rejects.toThrow(
    /kickoff\.md.*Save it as UTF-8\.$/,
  );
});
