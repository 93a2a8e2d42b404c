import { plannedRow } from '../../domain/row/record.js';
import { applyPost, judgePost } from '../../domain/wave/coordination/posting.js';
import { triageRecords } from '../../domain/wave/coordination/triage.js';
import { updateOf } from '../../domain/wave/row-update.js';
import { specOf } from './rows.js';

const contract = { completion: 'integrated', durability: 'none', proof: 'unit', docImpact: 'owned' };
const proved = { proof: { ...contract, state: 'met' }, docDelta: { state: 'owned', paths: [] } };
const PASS = { architecture: 'pass', integration: 'pass', durability: 'pass', live: 'pass', docs: 'pass' };

/** Each row's part, and claims that pass every gate. */
const CAST = {
  A1: [
    {
      role: 'implementer',
      contract,
      components: ['cart'],
      promotions: [{ component: 'cart', level: 'beta' }],
      capabilities: ['sql'],
    },
    { ...proved, components: [{ component: 'cart', level: 'beta', state: 'met' }] },
  ],
  A2: [{ role: 'implementer', contract, capabilities: ['sql'] }, proved],
  A10: [{ role: 'implementer', capabilities: ['sql'] }, {}],
  A6: [{ role: 'security' }, { verdict: 'concerns' }],
  A7: [{ role: 'deploy-verifier' }, { deployments: [{ service: 'shop', state: 'healthy' }] }],
  A8: [{ role: 'integration' }, { integration: { state: 'ready-for-doc-closure' } }],
  A9: [{ role: 'documentation' }, { docClosure: { state: 'no-change', paths: [] } }],
  A0: [{ role: 'evaluator' }, { gate: PASS, verdict: 'pass' }],
  PR: [{ role: 'delivery' }, null],
};

/** A wave file's board, with every agent finished. `claims` replaces what some of them said. */
export function closureBoard(claims = {}) {
  const ids = Object.keys(CAST);
  const rows = ids.map((id, index) =>
    specOf({ id, part: CAST[id][0], files: [`${id}/`], waitsOn: index < 3 ? [] : ids.slice(0, index) }),
  );
  const finished = (id) => ({
    phase: 'delivered',
    started: true,
    briefedAt: 0,
    delivery: { pr: null, head: id, edition: 0 },
    closure: { claims: { ...CAST[id][1], ...claims[id] }, changedCount: 1, matrixFaults: [] },
  });
  const updates = new Map(ids.map((id) => [id, { ...updateOf(plannedRow(id)), ...(id !== 'PR' && finished(id)) }]));
  const board = { rows, updates, records: [], tickets: [] };
  const store = (changed) => {
    board.records = [...new Map([...board.records, ...changed].map((record) => [record.id, record])).values()];
  };
  const triage = (preferred = {}) => store(triageRecords({ board, preferred, now: 1 }));
  /** Returns the refusal, or the record after triage. */
  const post = (fields, preferred = {}) => {
    const posting = {
      post: { requestId: 'r', agent: 'A2', summary: 'Help', ...fields },
      records: board.records,
      rows,
      now: 1,
    };
    const refusal = judgePost(posting);
    if (refusal) return refusal;
    const changed = applyPost(posting);
    store(changed);
    triage(preferred);
    return board.records.find(({ id }) => id === changed[0].id);
  };
  return Object.assign(board, { post, triage, set: (id, change) => Object.assign(updates.get(id), change) });
}
