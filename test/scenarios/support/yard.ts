// A wave with the real workflows and real git. Its agents and checks are functions in this process.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { ensureWorktree } from '../../../adapters/worktrees/make/worktrees.js';
import { placeOf } from '../../../adapters/worktrees/place/place.js';
import { mentionsIn } from '../../../domain/row/mentions.js';
import { report, verdict } from '../../workflows/fakes.js';
import { activitiesIn, settingsOf, stageWave } from '../../workflows/stage.js';

const ON_GIT = [
  ...['claimBranch', 'prepareWorktree', 'inspect', 'openPullRequest', 'rebuild', 'adapt', 'restack', 'resetBranch'],
  ...['findOriginal', 'findSameChange'],
  ...[
    'clearAway',
    'retire',
    'findMerged',
    'lookAtDefaultBranch',
    'findTainted',
    'join',
    'findOpponents',
    'findMovedHeads',
    'merge',
  ],
];

export interface YardRow {
  waitsOn?: string[];
  risk?: string;
  /** It writes its id into this file too, and so conflicts with any other row that does. */
  shares?: string;
  /** It adds a migration with the next free number, and renumbers that when it is told to. */
  migrates?: boolean;
  /** The check `test` fails where both are, until either has been adapted to the other. */
  breaks?: string;
  /** It never mends a break. */
  stubborn?: boolean;
  checks?: string[];
  /** What its first Workers report in place of any work. The claim holds where the file `needs` is there. */
  claims?: object[];
  needs?: string;
  /** It makes the very change of that row. */
  twinOf?: string;
  /** Merged into the report of a Worker that did its work. */
  says?: object;
}

export async function stageYard(
  rows: Record<string, YardRow>,
  { config = {}, flags = {}, files = {}, onCheck = () => {}, onWork = () => {}, fakes = {} } = {},
) {
  const root = mkdtempSync(join(inject('workflows').folder, 'yard-'));
  const git = (...args: string[]) => execFileSync('git', args, { cwd: root, encoding: 'utf8', stdio: 'pipe' }).trim();
  const commit = (file: string, text = `${file}\n`) => {
    writeFileSync(join(root, file), text);
    git('add', file);
    git('commit', '-m', `Write ${file}`);
    return git('rev-parse', 'HEAD');
  };
  git('init', '-b', 'main');
  for (const [key, value] of [
    ['user.name', 'Test'],
    ['user.email', 'test@example.com'],
    ['commit.gpgsign', 'false'],
  ])
    git('config', key, value);
  writeFileSync(join(root, '.git/info/exclude'), '.wave\n');
  for (const [file, text] of Object.entries({ README: 'A yard\n', ...files })) commit(file, text);

  const filesAt = (ref: string) => git('ls-tree', '--name-only', ref).split('\n');
  const isBroken = (names: string[]) =>
    names.includes('red') ||
    Object.entries(rows).some(
      ([id, { breaks }]) =>
        names.includes(`${id}.txt`) &&
        names.includes(`${breaks}.txt`) &&
        !names.some((name) => name.startsWith(`${id}.mended`)),
    );
  const run = (ref: string, commands: string[]) =>
    commands.map((command) => {
      const names = filesAt(ref);
      // `has A` is a row's own check, which means nothing without that row.
      const fails = command === 'test' ? isBroken(names) : !names.includes(`${command.slice(4)}.txt`);
      return { command, result: fails ? 'failed' : 'passed', excerpt: fails ? 'It broke.' : '', log: '' };
    });

  async function runWorker({ job, findings, branch, guidance }) {
    await onWork({ job, findings });
    const row = job.spec.id;
    const id = rows[row].twinOf ?? row;
    const place = placeOf(root, job.ref);
    const { dir: worktree } = await ensureWorktree({ place, config: job.config }, place.worktree, { branch });
    const [at, said] = [(file: string) => join(worktree, file), findings.join('\n')];
    const claim = rows[row].claims?.[wave.calls('runWorker', row).length - 1];
    if (claim) return report(claim);
    if (rows[id].migrates && (!said || said.includes('is taken by'))) {
      mkdirSync(at('migrate'), { recursive: true });
      for (const name of readdirSync(at('migrate'))) if (name.endsWith(`_${id}.sql`)) rmSync(at(`migrate/${name}`));
      writeFileSync(at(`migrate/000${readdirSync(at('migrate')).length + 1}_${id}.sql`), `${id}\n`);
    }
    const names = readdirSync(worktree).filter((name) => name !== '.git' && name !== 'migrate');
    for (const name of names) writeFileSync(at(name), readFileSync(at(name), 'utf8').replace(/^[<=>]{7}.*\n/gm, ''));
    if (!existsSync(at(`${id}.txt`))) {
      writeFileSync(at(`${id}.txt`), `${id} first\n`);
      const { shares } = rows[id];
      if (shares) writeFileSync(at(shares), `${id}\n`, { flag: 'a' });
    }
    for (const { text } of guidance.rulings) if (text.startsWith('Add ')) writeFileSync(at(text.slice(4)), '');
    if (said.includes('revision')) writeFileSync(at(`${id}.txt`), `${id} revised\n`, { flag: 'a' });
    for (const [other, { breaks }] of Object.entries(rows)) {
      const isOwn = (other === id || breaks === id) && [other, breaks].every((row) => existsSync(at(`${row}.txt`)));
      if (isOwn && !rows[other].stubborn) writeFileSync(at(`${other}.mended-by-${id}`), '');
    }
    const run = report(rows[row].says);
    return {
      ...run,
      mentions: mentionsIn(
        run.end.result,
        Object.keys(rows).filter((other) => other !== row),
      ),
    };
  }

  const real = await activitiesIn(root);
  /** Each move of the default branch that Wave made. */
  const landings = [];
  const activities = {
    ...Object.fromEntries(ON_GIT.map((name) => [name, real[name]])),
    ...fakes,
    runWorker,
    runReviewer: ({ job, claim, inspection }) =>
      claim && !filesAt(inspection.head).includes(rows[job.spec.id].needs)
        ? verdict({ criteria: [{ number: 1, met: 'partial', evidence: 'Half of it is missing.' }] })
        : verdict(),
    runChecks: ({ job, head }) => run(head, [...job.spec.checks, 'test']),
    async checkTrain({ commit, commands }) {
      await onCheck();
      return run(commit, commands).filter(({ result }) => result === 'failed');
    },
    async merge(request) {
      const merged = await real.merge(request);
      if (merged.kind === 'landed')
        landings.push({ asChecked: merged.asChecked, passes: !isBroken(filesAt(merged.landed.at(-1).commit)) });
      return merged;
    },
  };
  const settings = settingsOf({
    anchor: git('rev-parse', 'HEAD'),
    flags,
    config: { host: { kind: 'local' }, ...config, verify: { profiles: [{ commands: ['test'] }], ...config.verify } },
  });
  const specs = Object.entries(rows).map(([id, { waitsOn = [], risk = 'mechanical', checks = [] }]) => [
    id,
    { waitsOn, risk, checks },
  ]);
  const wave = await stageWave(Object.fromEntries(specs), { settings, activities });
  const record = async (id: string) => (await wave.spine()).rows.find(({ spec }) => spec.id === id).record;
  return {
    ...wave,
    git,
    commit,
    landings,
    record,
    filesAt,
    /** What each of the row's Workers was told was wrong. */
    findings: (id: string) => wave.calls('runWorker', id).map(({ request }) => request.findings.join('\n')),
    holds: (ref: string, ancestor: string) => git('rev-list', ref).includes(ancestor),
    hasMarkers: () => git('log', '--all', '-m', '--format=%s', '--no-patch', '-G^<{7}') !== '',
    async land(...only: string[]) {
      await wave.control('land', only.length ? { rows: only } : {});
      return wave.settled();
    },
  };
}
