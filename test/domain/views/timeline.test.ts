import { expect, test } from 'vitest';
import { chartOf } from '../../../client/page/timeline.js';
import { timeScaleOf } from '../../../domain/views/trace/time-scale.js';
import { timelineOf } from '../../../domain/views/trace/timeline.js';

const MINUTE = 60_000;
const agent = { executor: 'custom', model: null };

/** A row that starts at one minute, runs a role until another, and then opens its PR or stops. */
function journal(from: number, to: number, { role = 'worker', stops = false } = {}) {
  const end = stops
    ? { type: 'routed', route: { to: 'stop', reason: 'worker-question', question: 'Which?', findings: [] } }
    : { type: 'published', pr: { url: 'pr.md', number: null, head: 'b' } };
  return [
    { at: from, type: 'dispatched', branch: 'b', anchor: 'a', builtOn: [], host: 'h', agent, criteria: 1 },
    { at: from + 1, type: 'run-started', key: 'k', role, agent, fallback: false },
    { at: to, type: 'run-ended', end: 'result', cause: null, usage: null, conversation: null },
    { at: to, ...end },
  ].map((entry) => ({ ...entry, v: 1, at: entry.at * MINUTE }));
}

function timeline(rows, now: number) {
  const specs = Object.entries(rows).map(([id, { journal: _, ...spec }]) => ({
    spec: { id, title: id, waitsOn: [], overlaps: [], gate: null, ...spec },
  }));
  const journals = new Map(Object.entries(rows).map(([id, row]) => [id, row.journal ?? []]));
  return timelineOf({ view: { startedAt: 0 }, rows: specs }, journals, now * MINUTE);
}

test('the critical path is the chain with the most work, not the row that a person kept waiting', () => {
  const rows = {
    short: { journal: journal(0, 3) },
    long: { journal: journal(0, 10) },
    joins: { waitsOn: ['short'], overlaps: ['long'], journal: journal(10, 14) },
    alone: { journal: journal(0, 12, { stops: true }) },
    unstarted: { waitsOn: ['joins'] },
  };
  expect(timeline(rows, 600).criticalPath).toEqual(['alone']);
  const owner = { ...rows.joins, part: { role: 'implementer' } };
  expect(timeline({ ...rows, joins: owner }, 600).criticalPath).toEqual(['long', 'joins']);
});

test('a row is drawn as its steps, its agents of any role, and its waits until now', () => {
  const drawn = timeline(
    { A: { journal: journal(0, 5, { role: 'evaluator', stops: true }) }, B: { gate: { on: 'human' } } },
    9,
  );
  expect(drawn.tracks.map(({ spans }) => spans.map(({ kind, label, to }) => [kind, label, to / MINUTE]))).toEqual([
    [
      ['step', 'work', 1],
      ['agent', 'evaluator', 5],
      ['person', 'worker-question', 9],
    ],
    [['person', 'release', 9]],
  ]);
  expect(JSON.stringify(chartOf(drawn).roles)).toContain('evaluator');
});

test("a night's wait leaves most of the width to the work", () => {
  const night = timeline({ A: { journal: journal(0, 10) }, B: { journal: journal(490, 500) } }, 900);
  const { positionOf, pauses } = timeScaleOf(night);
  expect(pauses).toEqual([{ from: 10 * MINUTE, to: 490 * MINUTE }]);
  expect([0, 10, 490, 500].map((minute) => positionOf(minute * MINUTE).toFixed(2))).toEqual([
    '0.00',
    '0.45',
    '0.55',
    '1.00',
  ]);
  expect(JSON.stringify(chartOf(night).pauses)).toContain('8 h 0 min');
});
