import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { replayTrace } from '../../client/read/trace.js';
import { writeChecksums } from '../../history/archive/checksums.js';
import { CHANGES, HUMAN, PUBLIC, type WaveBox } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

let box: WaveBox;
/** Of the wave while B waits for approval, and C for a person. */
let bundle: string;

const read = (folder: string, path: string) => readFileSync(join(folder, path), 'utf8');
const filesIn = (folder: string) =>
  (readdirSync(folder, { recursive: true }) as string[]).filter((path) => statSync(join(folder, path)).isFile());

function copyOfBundle() {
  const copy = mkdtempSync(join(box.stage, 'copy-'));
  cpSync(bundle, copy, { recursive: true });
  return copy;
}

/** Outside any repository, with a home that does not exist and no way to start a server. */
function replayAlone(folder: string) {
  const nowhere = join(dirname(folder), 'nowhere');
  const env = {
    TEMPORAL_ADDRESS: undefined,
    HOME: nowhere,
    WAVE_HOME: nowhere,
    WAVE_TEMPORAL_BIN: nowhere,
    TMPDIR: nowhere,
  };
  return box.spawn(['replay', folder], { cwd: dirname(folder), env });
}

beforeAll(async () => {
  box = await createWaveBox({ A: { reviewer: [CHANGES, {}] }, B: { lines: PUBLIC }, C: { lines: HUMAN } });
  await box.start();
  bundle = (await box.json('trace')).value.path;
});
afterAll(() => box.dispose());

test("an open wave's bundle holds its briefs, logs, results, gates and quality", async () => {
  expect(read(bundle, 'runs/A/3-worker-2/1/stdin.txt')).toContain('Handle zero.');
  expect(read(bundle, 'runs/A/2-reviewer-1/result.json')).toContain('changes-requested');
  expect(filesIn(bundle)).toEqual(expect.arrayContaining(['runs/B/1-worker-1/1/output.log', 'histories/rows/C.json']));
  const hash = createHash('sha256').update(read(bundle, 'quality.json')).digest('hex');
  expect(read(bundle, 'SHA256SUMS')).toContain(`${hash}  quality.json\n`);
  expect(JSON.parse(read(bundle, 'quality.json'))).toMatchObject({
    runs: 6,
    firstPassApprovalRate: 0.5,
    relaunches: { total: 2, byRole: { worker: 1, reviewer: 1 }, byExecutor: { custom: 2 } },
    humanEscalations: { total: 1, open: 1 },
    reviewerReversals: 0,
    finalRecommendation: 'needs-a-person',
  });
  expect(JSON.parse(read(bundle, 'gates.json'))).toMatchObject({
    result: 'open',
    rows: [
      { row: 'A', gates: { review: 'passed', delivery: 'passed' } },
      { row: 'B', gates: { review: 'passed', approval: 'open' } },
      { row: 'C', gates: { ownership: 'open', checks: 'open', review: 'open' } },
    ],
  });
  expect(await box.git('status', '--porcelain', '--', '.wave')).toBe('');
});

test('a replay passes with no server, and writes nothing', async () => {
  const folder = join(mkdtempSync(join(box.stage, 'alone-')), 'bundle');
  cpSync(bundle, folder, { recursive: true });
  const snapshot = () =>
    ['.', ...(readdirSync(dirname(folder), { recursive: true }) as string[])].map((path) => [
      path,
      statSync(join(dirname(folder), path)).ctimeMs,
    ]);
  const before = snapshot();
  const { exitCode, stdout, stderr } = await replayAlone(folder);
  expect([exitCode, stderr]).toEqual([0, '']);
  expect(stdout).toContain('4 histories replayed');
  expect(snapshot()).toEqual(before);
});

test('one changed byte in any file fails it, as does a file too few or too many', async () => {
  const folder = copyOfBundle();
  for (const path of filesIn(folder)) {
    const bytes = readFileSync(join(folder, path));
    const changed = Buffer.from(bytes.length ? bytes : 'x');
    changed[changed.length >> 1] ^= 1;
    writeFileSync(join(folder, path), changed);
    const { ok, differences } = await replayTrace(folder);
    expect(ok, path).toBe(false);
    if (path !== 'SHA256SUMS') expect(differences).toEqual([`${path} has changed.`]);
    writeFileSync(join(folder, path), bytes);
  }
  rmSync(join(folder, 'spine.md'));
  writeFileSync(join(folder, 'notes.txt'), '');
  writeFileSync(join(folder, '.DS_Store'), '');
  const { exitCode, stdout } = await replayAlone(folder);
  expect([exitCode, stdout]).toEqual([
    1,
    '2 differences:\n  spine.md is missing.\n  notes.txt is not listed in SHA256SUMS.',
  ]);
});

test('with good hashes, a history or a figure that this code would not produce is named', async () => {
  const folder = copyOfBundle();
  const edit = (path: string, from: string, to: string) =>
    writeFileSync(join(folder, path), read(folder, path).replace(from, to));
  edit('histories/rows/A.json', '"name":"runReviewer"', '"name":"anOlderActivity"');
  edit('quality.json', '"firstPassApprovalRate": 0.5', '"firstPassApprovalRate": 1');
  edit('gates.json', '"approval": "open"', '"approval": "passed"');
  await writeChecksums(folder);
  const { exitCode, stdout } = await replayAlone(folder);
  expect(exitCode).toBe(1);
  expect(stdout.split('\n')).toEqual([
    '3 differences:',
    expect.stringMatching(/w\/A does not replay: .*anOlderActivity/),
    '  gates.json: rows.1.gates.approval was "passed", and is now "open".',
    '  quality.json: firstPassApprovalRate was 1, and is now 0.5.',
  ]);
});

test('a wrong path is refused, and nothing of the user is overwritten', async () => {
  const plan = await box.read('PLAN.md');
  const refusals = await Promise.all([
    box.wave('trace', 'w', '--out', '.'),
    box.wave('report', 'w', '--out', 'PLAN.md'),
    box.wave('replay', 'PLAN.md'),
  ]);
  expect(refusals.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual([
    [2, expect.stringContaining('new or empty folder')],
    [2, expect.stringContaining('ends in .html')],
    [2, expect.stringContaining("not a bundle's folder")],
  ]);
  expect(await box.read('PLAN.md')).toBe(plan);
});

test('an archived wave is traced and reported with no server, and runs that are gone are named', async () => {
  await box.must('park', 'w', 'B', 'C');
  await box.settle();
  await box.must('land', 'w');
  await box.must('close', 'w');
  rmSync(join(box.checkoutHome, 'waves', `w-${(await box.spine()).run}`, 'B'), { recursive: true });
  await box.stopWorker();
  const env = { TEMPORAL_ADDRESS: undefined };
  const traced = await box.run(['trace', 'w', '--out', '../kept/w'], { env });
  expect([traced.exitCode, traced.stderr]).toEqual([0, expect.stringContaining('B/1-worker-1, B/2-reviewer-1')]);
  const folder = join(box.root, '../kept/w');
  expect(JSON.parse(read(folder, 'gates.json')).result).toBe('passed');
  expect(JSON.parse(read(folder, 'quality.json')).finalRecommendation).toBe('landed');
  expect((await replayAlone(folder)).exitCode).toBe(0);

  const page = await box.read((await box.run(['report', 'w'], { env })).stdout);
  expect(page).toContain('Handle zero.');
  expect(existsSync(join(box.home, 'temporal.db'))).toBe(false);
});
