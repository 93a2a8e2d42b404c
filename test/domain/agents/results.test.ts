import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReviewerVerdict } from '../../../domain/agents/results.js';
import { ROLES, readResult, resultJsonSchema, withAllRequired } from '../../../domain/agents/roles.js';
import { shortenResult } from '../../../domain/agents/shorten.js';

const STRICT_KEYWORDS = [
  'type',
  'properties',
  'required',
  'additionalProperties',
  'items',
  'enum',
  'anyOf',
  'description',
  'minimum',
  'maximum',
];

function expectStrict(schema) {
  expect(STRICT_KEYWORDS).toEqual(expect.arrayContaining(Object.keys(schema)));
  if (schema.type === 'object') {
    expect(schema).toMatchObject({ additionalProperties: false, required: Object.keys(schema.properties) });
  }
  const inner = [...Object.values(schema.properties ?? {}), ...(schema.anyOf ?? []), schema.items];
  inner.filter(Boolean).forEach(expectStrict);
}

test.each(Object.keys(ROLES))("the %s's schema is valid under OpenAI's strict rules", (role) => {
  expect(resultJsonSchema(role).type).toBe('object');
  expectStrict(withAllRequired(resultJsonSchema(role)));
});

test('missing lists are empty, at any depth', () => {
  const answer = {
    verdict: 'changes-requested',
    summary: 's',
    criteria: null,
    findings: [{ severity: 'blocking', text: 't' }],
    questions: [{ question: 'q' }],
  };
  expect(readResult('reviewer', answer, ['one']).result).toEqual({
    ...answer,
    criteria: [],
    findings: [{ severity: 'blocking', file: null, text: 't' }],
    reviewerFocusItems: [],
    questions: [{ question: 'q', options: [] }],
  });
});

test('an approval must grade every criterion', () => {
  const criteria = [0, 2].map((number) => ({ number, met: 'met', evidence: '' }));
  const { fault } = readResult('reviewer', { verdict: 'approve', summary: '', criteria }, ['a', 'b', 'c']);
  expect(fault).toContain('leaves out 1 and 3');
});

test.each(['%s', 'I set {"a": 1}. My report:\n```json\n%s\n```\nThanks.'])('finds the JSON in %j', (frame) => {
  const text = frame.replace('%s', JSON.stringify({ outcome: 'done', summary: 'a {"b"}' }, null, 2));
  expect(readResult('worker', text, []).result.summary).toBe('a {"b"}');
});

test('a shortened verdict fits, keeps every grade, and still blocks', () => {
  const text = fc.tuple(fc.constantFrom('a', '😀', '\u0001'), fc.nat(1500)).map(([unit, times]) => unit.repeat(times));
  const list = (item, maxLength) => fc.array(item, { maxLength, size: 'max' });
  const verdicts = fc.record({
    verdict: fc.constant('approve'),
    summary: text,
    criteria: list(fc.record({ number: fc.nat(200), met: fc.constantFrom('met', 'not-met'), evidence: text }), 200),
    findings: list(fc.record({ severity: fc.constant('advisory'), file: text, text }), 200),
    reviewerFocusItems: list(text, 100),
    questions: list(fc.record({ question: text, options: list(text, 5) }), 10),
  });
  const grades = ({ criteria }) => criteria.map(({ number, met }) => [number, met]);
  const holds = fc.property(verdicts, (verdict) => {
    verdict.findings.push({ severity: 'blocking', file: null, text: 'Last' });
    const short = ReviewerVerdict.parse(shortenResult(verdict, '/runs/result.json'));
    expect(Buffer.byteLength(JSON.stringify(short))).toBeLessThan(20_000);
    expect(grades(short)).toEqual(grades(verdict));
    expect(short.findings.map(({ severity }) => severity)).toContain('blocking');
  });
  fc.assert(holds, { seed: 1, numRuns: 15 });
});

test('a result that fits is left as it is', () => {
  const report = { outcome: 'done', summary: 'a'.repeat(19_000) };
  expect(shortenResult(report, '/runs/result.json')).toEqual(report);
});

test('findings that are cut are counted in an item that becomes a disclosure', () => {
  const findings = Array.from({ length: 400 }, () => ({ severity: 'advisory', file: null, text: 'a'.repeat(100) }));
  const verdict = { verdict: 'approve', summary: '', findings, reviewerFocusItems: ['Look here'] };
  expect(shortenResult(verdict, '/runs/result.json').reviewerFocusItems).toEqual([
    'Look here',
    'Wave kept only 40 of 400 findings. The rest are in /runs/result.json',
  ]);
});
