import { expect, test } from 'vitest';
import { roomCommand } from '../../client/cli/commands/room.js';
import { settledOutcome } from '../../client/cli/outcomes.js';
import { aligned, clipToWidth } from '../../client/cli/render/columns.js';
import { renderStatus } from '../../client/cli/render/status.js';
import { newSeries } from '../../domain/series/state.js';
import { seriesStatus } from '../../domain/views/series-status.js';

function campaign(state = {}, health = {}) {
  const record = {
    upcoming: [],
    identity: { name: 'q1', lane: 'main' },
    state: { ...newSeries('campaign', 'Cart', null, 0), ...state },
    failingTask: null,
    ...health,
  };
  return seriesStatus(record, [], 5000);
}
const ended = (finished) => ({ ended: { why: 'Nothing is left.', finished, at: 5000 } });

test('a campaign that is over has "ended", since its waves may still be open', () => {
  expect(renderStatus(campaign(ended(true)))).toBe('Campaign q1: 0 waves · ended · 5 s\n\nNothing is left.');
});

test('the next commands stand one under the other', () => {
  const stop = { question: 'Run N too?', action: 'resume' };
  expect(renderStatus(campaign({ stop, budgetUsd: 0 }))).toMatch(
    /\n\nNext: {2}wave resume q1\n {7}wave resume q1 --budget-usd <more>$/,
  );
});

test.each([
  ['finished', campaign(ended(true)), 0],
  ['terminated', campaign({}, { terminated: true }), 1],
  ['ended with work left', campaign(ended(false)), 3],
  ['paused', campaign({ paused: true, resting: true }), 3],
  ['still moving', campaign(), 4],
  ['about to hear that its last question is answered', campaign({ resting: true }), 4],
])('following a campaign that is %s gives its exit code', (_, status, exitCode) => {
  expect(settledOutcome({ status, interrupted: false }).exitCode).toBe(exitCode);
});

test.each([
  [['init', 'r', 'Build a shop'], {}, 'goes in war-rooms/r/BRIEF.md'],
  [['run', 'r'], { voids: ['D001'] }, 'Only `wave room pivot`'],
  [['run', 'r'], { size: 'full' }, 'Only `wave room init`'],
])('room %j refuses what it would otherwise drop', async (args, options, message) => {
  await expect(roomCommand.run(args, options)).rejects.toThrow(message);
});

test('columns are aligned and cut by their width on a terminal', () => {
  const titles = ['Round', '丸める', '🛒 é', '👩‍👩‍👧 ok'];
  expect(aligned(titles.map((title) => [title, 'ready']))).toEqual([
    '  Round   ready',
    '  丸める  ready',
    '  🛒 é    ready',
    '  👩‍👩‍👧 ok   ready',
  ]);
  expect(titles.map((title) => clipToWidth(title, 4))).toEqual(['Rou…', '丸…', '🛒 é', '👩‍👩‍👧 …']);
});
