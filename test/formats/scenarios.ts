import { onTestFinished } from 'vitest';
import { fileIssues } from '../chaos/forge.js';
import { startGitHub } from '../support/hosted/github.js';
import { until } from '../support/sandbox.js';
import { CHANGES, gate, HUMAN, PUBLIC, type ScriptedRow, type WaveBox } from '../support/waves.js';

export interface Scenario {
  /** Roles other than the Worker and the Reviewer are scripted by their names. */
  rows: Record<string, ScriptedRow & Record<string, unknown>>;
  config?: object;
  /** Every workflow that this starts is recorded. */
  play(box: WaveBox): Promise<unknown>;
  /** The states that the rows of wave `w` must end in, so that a recording holds the path that it is meant to. */
  ends?: string[];
}

const ASKS = { result: { outcome: 'needs-context', questions: [{ question: 'Up or down?', options: ['up'] }] } };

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
      const github = await startGitHub();
      onTestFinished(github.stop);
      await fileIssues(github, { A: {} });
      await box.configure({ store: github.store, host: { ...github.host, ci: 'none' } });
      await box.git('push', '--quiet', github.pushUrl, 'trunk');
      await box.git('remote', 'add', 'origin', github.cloneUrl);
      Object.assign(box.env, github.env);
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
};
