import { beforeAll, expect, inject, onTestFinished, test } from 'vitest';
import { runAgent } from '../../../adapters/agents/run-agent.js';
import { MODELS, REAL_EXECUTORS, startModel } from '../../support/model.js';
import { makeScratch } from '../../support/scratch.js';
import { clearEnvironment, makeRequest, RESULTS, watch } from './support.js';

beforeAll(clearEnvironment);

async function play(cli, role, script) {
  const model = await startModel(script);
  onTestFinished(model.stop);
  const request = makeRequest(
    cli,
    { executors: REAL_EXECUTORS },
    { role, choice: { executor: cli, model: MODELS[cli] } },
  );
  Object.assign(request.env, model.environment(makeScratch(inject('scratch'))));
  return (await runAgent(request, watch)).end;
}

const BLANK_CLAIMS = { proof: null, docDelta: null, components: [], gaps: [], deployments: [] };

// Claude Code checks a result against its schema, so one that it accepts fits both.
test.each([
  ['prover', { assumption: 'It scales.', result: 'FAIL' }],
  [
    'specialist',
    {
      decisions: [{ what: 'Cents', why: 'Exact', buildsOn: ['D001'], replaces: null }],
      mitigations: [{ decision: 'D002', mitigation: 'Cache' }],
      pivot: { what: 'Offline', why: 'Tills', voids: ['D003'] },
    },
  ],
  [
    'chaos',
    {
      challenges: [{ decision: 'D001', attack: 'Why?', ruling: 'KILLED', counterProposal: null }],
      contradictions: ['A and B'],
    },
  ],
  ['consolidator', {}],
  ['historian', { wentWell: ['a'], wentWrong: ['b'], rootCauses: ['c'], lessons: ['d'] }],
  ['evaluator', { ...BLANK_CLAIMS, gate: null, verdict: 'concerns' }],
])("the %s's result comes through the real Claude Code", async (role, own) => {
  const result = { ...RESULTS.worker, ...own };
  expect(await play('claude', role, [{ result }])).toEqual({ kind: 'result', result });
});

test("an agent's own printed markers are its result, and a file that it showed is not", async () => {
  const shown = "echo '[wave-doc-delta] state=shared-plan'";
  const say = 'Done.\n[wave-proof] state=met proof=unit durability=none completion=contract';
  expect(await play('codex', 'implementer', [{ run: shown }, { say }])).toMatchObject({
    result: { outcome: 'done', proof: { state: 'met', proof: 'unit' }, docDelta: null },
  });
});
