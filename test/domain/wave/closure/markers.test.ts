import { expect, test } from 'vitest';
import { withMarkers } from '../../../../domain/agents/markers.js';
import { readResult } from '../../../../domain/agents/roles.js';

test('keys come in any order, the last marker wins, and a template or a quotation is none', () => {
  const lines = [
    '[wave-proof] completion=contract durability=none proof=unit state=gap',
    '- `[wave-proof] state=MET proof=live durability=durable completion=live detail=state=gap was fixed`',
    '[wave-proof] completion=<contract|live> durability=none proof=unit state=met',
    '    [wave-verdict] pass',
    'I will print [wave-verdict] pass later',
    '[wave-doc-delta] state=owned paths=a.md, docs/B.md',
    '[wave-component] component=Cart level=beta state=gap',
    '[wave-component] component=tax level=beta state=met',
    '[wave-component] level=beta component=Cart state=met\r',
    '[wave-integration] state=needs-more-work conflicts=2',
    '[constructor] x',
  ];
  expect(withMarkers({ outcome: 'done', summary: 's' }, lines)).toEqual({
    outcome: 'done',
    summary: 's',
    proof: { completion: 'live', durability: 'durable', proof: 'live', state: 'met' },
    docDelta: { state: 'owned', paths: ['a.md', 'docs/B.md'] },
    components: [
      { component: 'tax', level: 'beta', state: 'met' },
      { component: 'Cart', level: 'beta', state: 'met' },
    ],
    integration: { state: 'needs-more-work', claims: 0, conflicts: 2, blockers: 0 },
  });
});

test('a typed result outranks a marker, and a Worker has no markers', () => {
  const said = ['[wave-verdict] pass detail=fine'];
  expect(readResult('security', { outcome: 'blocked', summary: 's', verdict: null }, [], said)).toMatchObject({
    result: { outcome: 'blocked', verdict: 'pass' },
  });
  expect(readResult('security', { outcome: 'done', summary: 's', verdict: 'blocked' }, [], said)).toMatchObject({
    result: { verdict: 'blocked' },
  });
  expect(readResult('worker', undefined, [], said)).toEqual({ fault: 'there was none' });
});

test.each(['blocked.', '**blocked**', 'BLOCKED: it leaks', '`blocked`, for now'])(
  '%s overrules an earlier pass',
  (word) => {
    expect(withMarkers(undefined, ['[wave-verdict] pass', `[wave-verdict] ${word}`])).toMatchObject({
      verdict: 'blocked',
    });
  },
);

test('a value may end a sentence, and gaps of two kinds are two', () => {
  const lines = [
    '[deploy-status] service=api state=healthy',
    '[deploy-status] service=`api` state=failed.',
    '[wave-gap] kind=ops',
    '[wave-gap] kind=docs',
  ];
  expect(withMarkers(undefined, lines)).toMatchObject({
    deployments: [{ service: 'api', state: 'failed' }],
    gaps: [{ kind: 'ops' }, { kind: 'docs' }],
  });
});
