import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { fileIssues } from '../chaos/forge.js';
import { startGitHub } from '../support/hosted/github.js';
import { releasedBuild } from '../support/released.js';
import { until } from '../support/sandbox.js';
import { CHANGES, gate, HUMAN, PUBLIC, planOf, type ScriptedRow, type WaveBox } from '../support/waves.js';

export interface Scenario {
  /** Roles other than the Worker and the Reviewer are scripted by their names. */
  rows: Record<string, ScriptedRow & Record<string, unknown>>;
  config?: object;
  /** The keys that release 0.2.0 needs for the same path. */
  configOfFormat2?: object;
  /** The formats whose builds have this path. The default is 2 and every later one. */
  formats?: number[];
  /** Every workflow that this starts is recorded. */
  play(box: WaveBox): Promise<unknown>;
  /** The state or stop that each row of wave `w` must end in, so that a recording holds the path that it is meant to. */
  ends?: string[];
  /** Folders of the repository to record too. */
  keeps?: string[];
}

const ASKS = { result: { outcome: 'needs-context', questions: [{ question: 'Up or down?', options: ['up'] }] } };

const NEVER = { sh: gate('never') };
const INTEGRATE = { integrate: true };
const ARCHIVES = '.wave/waves/_archive';
const SHARING = { owns: '`list`' };
const PAID = { result: { costUsd: 1.25, judgmentCalls: ['I chose blue.'] } };
/** A check that never ends. It leaves the file `checking`. */
const ENDLESS = `touch "$STAGE/checking"; ${gate('never')}`;

const isChecking = (box: WaveBox) => until(() => existsSync(join(box.stage, 'checking')));
const stops = (box: WaveBox, count: number) =>
  until(async () => (await box.status()).rows.filter(({ stop }) => stop).length === count);

async function onGitHub(box: WaveBox, host = {}) {
  const github = await startGitHub();
  onTestFinished(github.stop);
  await box.configure({ store: github.store, host: { ...github.host, ci: 'none', ciSettleSeconds: 0, ...host } });
  await box.git('push', '--quiet', github.pushUrl, 'trunk');
  await box.git('remote', 'add', 'origin', github.cloneUrl);
  Object.assign(box.env, github.env);
  return github;
}

/** To add one, write it here and run `npm run record-histories -- -t NAME`. */
export const SCENARIOS: Record<string, Scenario> = {
  'land-and-close': {
    rows: { approved: {}, redispatched: { waitsOn: 'approved', reviewer: [CHANGES, {}] } },
    async play(box) {
      await box.start();
      await box.must('land', 'w');
      await box.must('close');
    },
    ends: ['landed', 'landed'],
  },

  decisions: {
    rows: { question: { worker: [ASKS, {}] }, gate: { lines: PUBLIC }, parked: { worker: [{ exit: 1 }] } },
    config: { notify: { command: ['true'] } },
    async play(box) {
      await box.start();
      await box.must('answer', 'w', 'question', 'Up');
      await box.must('approve', 'w', 'gate', '--reason', 'We want this export');
      await box.must('park', 'w', 'parked');
      await box.settle();
    },
    ends: ['pr-created', 'pr-created', 'parked'],
  },

  cancel: {
    rows: { running: { worker: [{ sh: gate('never') }] }, held: { lines: HUMAN } },
    async play(box) {
      await box.must('create', 'PLAN.md', '--name', 'w');
      await box.start('--detach');
      await until(() => box.calls('running').length);
      await box.must('cancel');
    },
    ends: ['parked', 'parked'],
  },

  forge: {
    rows: { 1: {} },
    async play(box) {
      const github = await onGitHub(box);
      await fileIssues(github, { A: {} });
      github.wire.loseResponse(/POST .*\/pulls$/);
      await box.must('start', '--name', 'w', '--yes');
      await box.must('land', 'w');
    },
    ends: ['landed'],
  },

  campaign: {
    rows: { first: {}, second: { waitsOn: 'first' } },
    play: (box) => box.must('autonomous', 'PLAN.md', '--name', 'c', '--yes'),
  },

  control: {
    rows: { lazy: { owns: 'a.js', worker: [{ edit: false, sh: 'echo "let a = 1;" > a.js' }] } },
    config: { review: { control: 'always' } },
    async play(box) {
      await box.start();
      await box.must('approve', 'w', 'lazy', '--reason', 'I read it myself');
      await box.settle();
    },
    ends: ['pr-created'],
  },

  'wave-file': {
    rows: {
      A1: { worker: [{ sh: "wave coord post --kind claim --summary 'Mine'" }] },
      A8: { integration: [{}, { sh: "echo '[wave-integration] state=ready-for-doc-closure'" }] },
    },
    async play(box) {
      const agent = (id) => `## Agent ${id}: Part\n\n### Prompt\n\n~~~\nDo it.\n\nFile ownership:\n- ${id}.txt\n~~~\n`;
      await box.write('docs/plans/waves/wave-0.md', `# Wave 0\n\n${agent('A1')}\n${agent('A8')}`);
      await box.must(
        'dep',
        'post',
        '--owner-lane',
        'api',
        '--requester-lane',
        'main',
        '--summary',
        'Orders',
        '--required',
        '--id',
        'd',
      );
      await box.wave('start', 'docs/plans/waves/wave-0.md', '--name', 'w', '--yes');
      await box.must('dep', 'resolve', '--id', 'd');
      await box.must('wait', 'w');
      await box.must('land', 'w');
    },
    ends: ['landed', 'landed', 'landed'],
  },

  room: {
    rows: { A: { specialist: [{ result: { decisions: [{ what: 'Cents', why: 'Exact' }] } }] } },
    async play(box) {
      await box.must('room', 'init', 'r');
      await box.write('war-rooms/r/room.json', '{ "roles": { "A": { "description": "Design it." } } }');
      await box.must('room', 'run', 'r', '--yes');
    },
  },

  adapting: {
    rows: {
      A: SHARING,
      B: { ...SHARING, worker: [{ sh: gate('A') }, NEVER] },
    },
    configOfFormat2: INTEGRATE,
    async play(box) {
      await box.start('--detach');
      await until(async () => (await box.row('A')).pr);
      box.open('A');
      await until(() => box.calls('B').length === 2);
    },
    ends: ['pr-created', 're-dispatched'],
  },

  'checking-train': {
    rows: { A: {}, B: {} },
    config: { verify: { merge: [`[ ! -e A.txt -o ! -e B.txt ] || { ${ENDLESS}; }`] } },
    configOfFormat2: INTEGRATE,
    async play(box) {
      await box.start('--detach');
      await isChecking(box);
    },
    ends: ['pr-created', 'pr-created'],
  },

  'mid-batch': {
    rows: { A: {}, B: { waitsOn: 'A' }, C: { waitsOn: 'B' } },
    configOfFormat2: INTEGRATE,
    async play(box) {
      const github = await onGitHub(box);
      await box.start();
      let merges = 0;
      // The forge merges the second PR, and never answers.
      github.wire.afterWrite = async (line) => {
        if (/^PUT .*\/merge$/.test(line) && ++merges === 2) await new Promise(() => {});
      };
      await (await box.handle('w')).signal('control', { action: 'land' });
      await until(() => merges === 2);
    },
  },

  watch: {
    rows: { 1: { worker: [PAID] }, 2: { worker: [NEVER] } },
    configOfFormat2: INTEGRATE,
    async play(box) {
      const github = await onGitHub(box, { pollSeconds: 1 });
      for (const title of ['First', 'Second']) await github.addIssue({ title, body: 'Please.' });
      await github.label('1', 'colleague', 'go');
      await box.must('watch', '--label', 'go', '--budget-usd-per-day', '5', '--land', '--yes', '--detach');
      await until(() => existsSync(join(box.root, ARCHIVES, 'watch.1/archive.json')), 120);
      await github.label('2', 'colleague', 'go');
      await until(() => box.calls('2').length);
    },
    keeps: [ARCHIVES],
  },

  added: {
    rows: { A: {}, T1: {}, T2: { worker: [NEVER] } },
    configOfFormat2: INTEGRATE,
    async play(box) {
      await box.must('start', 'Fix the footer', '--name', 'w', '--yes');
      await box.write('MORE.md', planOf({ A: {} }));
      await box.must('add', 'MORE.md', '--yes');
      await box.must('add', 'Mend the typo', '--after', 'T1', '--yes');
      await until(async () => box.calls('T2').length && (await box.row('A')).pr);
    },
    ends: ['pr-created', 'pr-created', 'dispatched'],
  },

  pooled: {
    rows: { A: {}, B: { waitsOn: 'A', worker: [NEVER] } },
    config: { worktree: { setup: ['true'], reuse: true } },
    async play(box) {
      await box.start('--detach');
      await until(() => box.calls('B').length);
    },
    ends: ['pr-created', 'dispatched'],
  },

  sandbox: {
    rows: { A: { lines: ['Check: `test -e A.txt`'] }, B: { waitsOn: 'A', worker: [NEVER] } },
    async play(box) {
      await box.configure({ sandbox: { enabled: true, write: [box.stage], read: [join(import.meta.dirname, '..')] } });
      await box.start('--detach');
      await until(() => box.calls('B').length);
    },
    ends: ['pr-created', 'dispatched'],
  },

  'same-file-conflict': {
    formats: [2],
    rows: { owner: {}, stray: { worker: [{ sh: 'echo mine > owner.txt' }] } },
    play: (box) => box.start(),
    ends: ['pr-created', 'same-file-conflict'],
  },

  'one-after-another': {
    formats: [1, 2],
    rows: { A: { ...SHARING, worker: [NEVER] }, B: SHARING, C: SHARING },
    async play(box) {
      await box.start('--detach');
      await until(() => box.calls('A').length);
    },
    ends: ['dispatched', 'planned', 'planned'],
  },

  'allow-overlap': {
    formats: [2],
    rows: { A: { ...SHARING, worker: [NEVER] }, B: SHARING },
    async play(box) {
      await box.start('--allow-overlap', '--detach');
      await until(async () => (await box.row('B')).pr);
    },
    ends: ['dispatched', 'pr-created'],
  },

  'before-pr': {
    formats: [2],
    rows: { gate: { lines: PUBLIC }, behind: { waitsOn: 'gate' } },
    play: (box) => box.start(),
    ends: ['public-api-approval-required', 'planned'],
  },

  'before-landing': {
    rows: { gate: { lines: PUBLIC }, behind: { waitsOn: 'gate' } },
    configOfFormat2: {
      ...INTEGRATE,
      gates: { publicApi: 'before-landing' },
      review: { protected: [], proveTests: true },
    },
    play: (box) => box.start(),
    ends: ['public-api-approval-required', 'pr-created'],
  },

  told: {
    rows: {
      answer: { worker: [ASKS, {}] },
      retry: { reviewer: [{ exit: 1 }, { exit: 1 }, {}] },
      rework: {},
      interrupt: { worker: [NEVER, {}] },
      'send-back': { lines: [`Check: \`touch "$STAGE/checking"; ${gate('told')}\``] },
      keep: { waitsOn: 'interrupt' },
    },
    config: { parallel: 6 },
    async play(box) {
      await box.start('--detach');
      await Promise.all([stops(box, 2), isChecking(box)]);
      await until(async () => box.calls('interrupt').length && (await box.row('rework')).pr);
      for (const id of ['keep', 'answer', 'retry', 'rework', 'interrupt', 'send-back'])
        await box.must('tell', 'w', id, `Words for ${id}`);
      box.open('told');
      await box.settle();
    },
    ends: Array(6).fill('pr-created'),
  },

  /** Its journals begin with those of an earlier format. */
  carried: {
    rows: { asking: { worker: [ASKS, {}] }, A: { ...SHARING, lines: HUMAN }, B: SHARING },
    async play(box) {
      box.install(await releasedBuild('0.1.0'));
      await box.start();
      box.install();
      await box.must('answer', 'w', 'asking', 'Up');
      await box.must('resume', 'w', '--budget-usd', '9');
      await box.settle();
    },
  },

  'archive-and-trace': {
    formats: [1, 2, 3],
    rows: {
      A: { lines: ['Check: `test -e A.txt`'], worker: [PAID, {}], reviewer: [CHANGES, {}] },
      gate: { lines: PUBLIC },
      parked: { worker: [{ exit: 1 }] },
    },
    async play(box) {
      await box.start();
      await box.must('approve', 'w', 'gate', '--reason', 'We want this export');
      await box.must('park', 'w', 'parked');
      await box.settle();
      await box.must('land', 'w');
      await box.must('dispose', 'w', '--all', 'resolved-in-slice');
      await box.must('close', 'w');
      await box.must('trace', 'w');
    },
    ends: ['landed', 'landed', 'parked'],
    keeps: [ARCHIVES, '.wave/traces/w'],
  },
};
