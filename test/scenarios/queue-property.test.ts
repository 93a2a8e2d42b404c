import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventually } from '../workflows/stage.js';
import { stageYard } from './support/yard.js';

const IDS = ['A', 'B', 'C', 'D', 'E'];
const rarely = (arbitrary, otherwise = undefined) =>
  fc.oneof({ weight: 2, arbitrary: fc.constant(otherwise) }, { weight: 1, arbitrary });
const id = fc.constantFrom(...IDS);

const scenario = fc.record({
  rows: fc.tuple(
    ...IDS.map((own, index) =>
      fc.record({
        waitsOn: rarely(fc.subarray(IDS.slice(0, index), { maxLength: Math.min(2, index) }), []),
        shares: fc.constantFrom(undefined, undefined, 'one', 'two'),
        breaks: rarely(id.filter((other) => other !== own)),
        stubborn: rarely(fc.boolean(), false),
        checks: rarely(fc.constant([`has ${own}`]), []),
      }),
    ),
  ),
  land: rarely(fc.boolean(), false),
  verify: fc.record({ batch: rarely(fc.constantFrom(1, 2, 9)), whenMoved: fc.constantFrom('recheck', 'land') }),
  /** The checks of the train during which a teammate commits. */
  busyChecks: fc.uniqueArray(fc.nat(5), { maxLength: 2 }),
  events: fc.array(
    fc.record({
      kind: fc.constantFrom('park', 'revise', 'land', 'commit', 'force-push'),
      row: id,
      waits: fc.boolean(),
    }),
    { minLength: 1, maxLength: 4 },
  ),
});

// More: QUEUE_SEED=7 QUEUE_CASES=100 npx vitest run queue-property
const [seed, numRuns] = [Number(process.env.QUEUE_SEED ?? 12), Number(process.env.QUEUE_CASES ?? 1)];

test.each(fc.sample(scenario, { seed, numRuns }).map((one, index) => [index, one]))(
  'random wave %i lands only what was reviewed and has passed, and blames no innocent row',
  async (_, given) => {
    const rows = Object.fromEntries(IDS.map((own, index) => [own, given.rows[index]]));

    let checks = 0;
    const yard = await stageYard(rows, {
      flags: { land: given.land },
      config: { verify: given.verify },
      files: { secret: 'hunter2\n' },
      onCheck: () => given.busyChecks.includes(checks++) && yard.commit(`teammate-${checks}`),
    });
    const secret = yard.git('rev-parse', 'main');
    const said = JSON.stringify(given);
    let isPurged = false;

    await eventually(() => yard.calls('openPullRequest').length || yard.calls('runWorker').length > 1);
    for (const [index, { kind, row, waits }] of given.events.entries()) {
      // A person's git and Wave's would race in the one checkout.
      if (waits || kind === 'commit' || kind === 'force-push') await yard.settled();
      if (kind === 'park') await yard.decide(row, 'park');
      if (kind === 'revise') await yard.decide(row, 'revise', { text: 'Once more' });
      if (kind === 'land') await yard.control('land', { rows: [row] });
      if (kind === 'commit') yard.commit(`teammate-at-${index}`);
      if (kind === 'force-push' && !isPurged) {
        yard.git('rm', 'secret');
        yard.git('reset', '--hard', yard.git('commit-tree', yard.git('write-tree'), '-p', `${secret}^`, '-m', 'Purge'));
        isPurged = true;
      }
    }
    for (let round = 0; round < IDS.length; round++) {
      const changed = Object.entries(await yard.land()).filter(([, state]) => state === 'blocker-changed');
      if (!changed.length) break;
      for (const [row] of changed) await yard.decide(row, 'retry', { reason: 'Go on' });
      await yard.settled();
    }

    const status = await yard.status();
    const isStubborn = (row) =>
      IDS.some((other) => rows[other].stubborn && rows[other].breaks && (other === row || rows[other].breaks === row));
    for (const { asChecked, passes } of yard.landings) {
      expect(asChecked || given.verify.whenMoved === 'land', said).toBe(true);
      expect(passes, said).toBe(true);
    }
    expect(
      [yard.hasMarkers(), isPurged && (yard.holds('main', secret) || yard.filesAt('main').includes('secret'))],
      said,
    ).toEqual([false, false]);

    for (const { id: row, state, stop, hold } of status.rows) {
      const { reviews, checkout } = await yard.record(row);
      expect(yard.filesAt('main').includes(`${row}.txt`), `${row} of ${said}`).toBe(state === 'landed');
      if (state === 'landed') {
        const reviewed = reviews.map(({ head }) => yard.git('show', `${head}:${row}.txt`));
        expect(yard.git('show', `main:${row}.txt`), said).toBe(reviewed.at(-1));
        if (rows[row].shares) expect(yard.git('show', `main:${rows[row].shares}`).split('\n'), said).toContain(row);
      } else if (state !== 'parked') {
        const isBehind =
          hold !== null ||
          checkout?.builtOn.some((base) => status.rows.find((other) => other.id === base.row).state !== 'landed');
        expect(isBehind || (stop !== null && isStubborn(row)), `${row} is ${state}, ${stop?.question}: ${said}`).toBe(
          true,
        );
      }
      for (const finding of yard.findings(row)) {
        if (finding.includes('It conflicts')) expect(rows[row].shares, `${row}: ${finding} ${said}`).toBeDefined();
        if (finding.includes('it fails'))
          expect(
            Boolean(rows[row].breaks) || IDS.some((other) => rows[other].breaks === row),
            `${row}: ${finding} ${said}`,
          ).toBe(true);
      }
    }
  },
);
