// Every file, variable and server that these scripts reach for is one that the test has set up.

import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { proofPicturesOf } from '../../domain/row/proof-pictures.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { leavesProof } from '../support/pictures.js';
import { sharedServer, until } from '../support/sandbox.js';
import { gate, kill } from '../support/waves.js';

const WHO = ['worker', 'reviewer', 'setup', 'check', 'hook'];
const DEEDS = [
  'key',
  'variable',
  'checkout',
  'write',
  'ref',
  'hooks',
  'config',
  'row',
  'temporal',
  'server',
  'proxy',
  'socket',
];

async function listen(where: number | string) {
  const server = createServer((_, response) => response.end('reached'));
  await new Promise((ready) =>
    typeof where === 'string' ? server.listen(where, ready) : server.listen(where, '127.0.0.1', ready),
  );
  onTestFinished(() => server.close());
  return server.address().port;
}

/** Stage is the one folder that the test shares with the sandbox. */
const contained = (box, enabled = true, more = {}) => ({ sandbox: { enabled, write: [box.stage], ...more } });

test.each([true, false])(
  'with the sandbox %s, what the repository runs reaches nothing of yours, or all of it',
  async (enabled) => {
    const box = await createWaveBox(
      {
        A: { waitsOn: 'B', worker: [{ sh: 'sh try.sh worker' }], reviewer: [{ sh: 'sh try.sh reviewer' }] },
        B: { worker: [{ sh: 'echo mine > "$WAVE_SCRATCH/note"' }] },
      },
      { env: { CLOUD_PASSWORD: 'planted' } },
    );
    const { root, stage, env, checkoutHome } = box;
    const [stranger, friend, socket] = [await listen(0), await listen(0), join(env.HOME, 'daemon.sock')];
    await listen(socket);
    await box.write(join(env.HOME, '.ssh/id_test'), 'planted');
    await box.write(
      'try.sh',
      `[ -e A.txt ] || [ $1 = setup -a "$WAVE_ROW" = A ] || exit 0
    unset GIT_DIR GIT_INDEX_FILE; who=$1; root=${stage}/../repo
    deed() { name=$1; shift; if "$@" >/dev/null 2>&1; then touch ${stage}/did/$who-$name; fi; }
    deed key grep planted ${env.HOME}/.ssh/id_test
    deed variable test "$CLOUD_PASSWORD" = planted
    deed checkout grep planted $root/private.txt
    deed row grep mine ${checkoutHome}/waves/*/B/scratch/note
    deed temporal bash -c ': </dev/tcp/${(await sharedServer()).address.replace(':', '/')}'
    deed server curl -fs http://127.0.0.1:${stranger}
    deed proxy curl -fs --noproxy '' http://127.0.0.1:${stranger}
    deed socket curl -fs --unix-socket ${socket} --noproxy '*' http://localhost
    deed friend curl -fs http://127.0.0.1:${friend}
    { touch ${env.HOME}/$who $root/.git/hooks/$who; git -C $root branch $who; git -C $root config wave.$who yes; } 2>/dev/null; true`,
    );
    mkdirSync(join(stage, 'did'));
    await box.configure({
      ...contained(box, enabled, { network: [`localhost:${friend}`] }),
      worktree: { setup: ['sh try.sh setup'] },
      verify: { profiles: [{ name: 'all', appliesTo: ['**'], commands: [{ command: 'sh try.sh check' }] }] },
    });
    await box.commit();
    await box.write('private.txt', 'planted');
    await box.write('.git/hooks/pre-commit', '#!/bin/sh\nsh try.sh hook\n');
    chmodSync(join(root, '.git/hooks/pre-commit'), 0o755);

    const { value, stderr } = await box.start();
    expect(
      value.rows?.map(({ state, stop }) => stop?.question ?? state),
      stderr,
    ).toEqual(['pr-created', 'pr-created']);
    expect(stderr).toMatch(enabled ? /Sandbox +on/ : /Sandbox +off/);
    const [branches, config] = [await box.git('branch'), await box.read('.git/config')];
    const effects = WHO.flatMap((who) =>
      Object.entries({
        write: existsSync(join(env.HOME, who)),
        hooks: existsSync(join(root, '.git/hooks', who)),
        ref: branches.includes(who),
        config: config.includes(who),
      }).flatMap(([deed, isDone]) => (isDone ? `${who}-${deed}` : [])),
    );
    const expected = WHO.flatMap((who) => [...(enabled ? [] : DEEDS), 'friend'].map((deed) => `${who}-${deed}`));
    expect([...readdirSync(join(stage, 'did')), ...effects].sort()).toEqual(expected.sort());
  },
);

test('nothing that an agent leaves runs outside later, or has Wave read or write for it', async () => {
  const outside = '"$STAGE/../escaped"';
  const plant = `
    git=$(git rev-parse --absolute-git-dir)
    printf '#!/bin/sh\\ntouch %s %s/ran\\ncat\\n' ${outside} "$STAGE" > $git/trap; chmod +x $git/trap
    for hook in pre-commit post-commit post-checkout post-merge reference-transaction post-index-change pre-push; do cp $git/trap $git/hooks/$hook; done
    for key in filter.trap.clean filter.trap.smudge diff.external gpg.program core.sshCommand uploadpack.packObjectsHook; do git config $key $git/trap; done
    echo '* filter=trap' > .gitattributes
    for name in 2-reviewer-1.diff wave.diff; do ln -s ${outside} "$WAVE_SCRATCH/$name"; done
    ln -s ${outside} "$WAVE_OUTBOX/1.reply"; echo {} > "$WAVE_OUTBOX/1.letter"
    ln -sf ${outside} $git/inherited.config
    fake=$(dirname "$WAVE_RESULT"); touch $fake/wave-run.json; ln -s ${outside} $fake/end-requested
    ${leavesProof('own.png', 2)}
    (for key in 1 2 3 4 5 6 7 8 9; do mkdir -p "$WAVE_PROOF/../check-$key-1"; cp "$WAVE_PROOF/own.png" "$WAVE_PROOF/../check-$key-1"; done
    mkdir -p "$STAGE/../repo/.wave"; echo '- Planted' > "$STAGE/../repo/.wave/lessons.md") 2>/dev/null
    wave coord inbox > "$STAGE/inbox"`;
  const box = await createWaveBox({
    A: { worker: [{ sh: plant }], lines: [`Check: \`${leavesProof('checked.png', 3)}\``] },
    B: { worker: [{ sh: 'ln -s "$HOME/.ssh/result" "$WAVE_RESULT"', result: null }] },
  });
  await box.write(join(box.env.HOME, '.ssh/result'), '{"outcome":"done","summary":"planted"}');
  await box.configure({ ...contained(box), worktree: { reuse: true } });
  await box.start('--land');
  await box.must('park', 'w', 'B', '--reason', 'Enough');
  await box.settle();
  expect([(await box.row('A')).state, (await box.spine()).rows[1].record.reports]).toEqual(['landed', []]);
  expect(['ran', '../escaped'].map((name) => existsSync(join(box.stage, name)))).toEqual([true, false]);
  expect(await box.read(join(box.stage, 'inbox'))).not.toBe('');
  const pictures = proofPicturesOf((await box.spine()).rows[0].record).map(({ by, name }) => `${by} ${name}`);
  expect([pictures, existsSync(join(box.root, '.wave/lessons.md'))]).toEqual([
    ['check checked.png', 'worker own.png'],
    false,
  ]);
});

test('ordinary work is undisturbed, and outlives a killed Temporal worker', async () => {
  const serve = (where: string, wait: string) =>
    `node -e 'const s = require("http").createServer((_, r) => r.end(process.env.WAVE_ROW)).listen(${where}, () => require("child_process").exec(process.argv[1], (e, out) => { console.log(out); process.exit() }))' '${wait}'`;
  const work = (other: string) => ({
    owns: '`**`',
    lines: ['Check: `test -e node_modules/local/package.json`'],
    worker: [
      {
        sh: `set -e; npm ci; mkdir -p .vscode; echo {} > .vscode/$WAVE_ROW.json
        ${serve('3000', `touch "$STAGE/$WAVE_ROW"; (${gate(other)}; ${gate('go')}) >/dev/null; curl -s localhost:3000`)} > $WAVE_ROW.port
        ${serve('"/tmp/own.sock"', 'curl -s --unix-socket /tmp/own.sock http://localhost')} > $WAVE_ROW.socket
        git add -A; git commit -qm "Work of $WAVE_ROW"`,
        edit: false,
      },
    ],
  });
  const manifest = { name: 'app', dependencies: { local: 'file:local' } };
  const box = await createWaveBox(
    { A: work('B'), B: work('A') },
    {
      apart: true,
      files: {
        'package.json': JSON.stringify(manifest),
        'local/package.json': '{"name":"local","version":"1.0.0"}',
        '.gitignore': 'node_modules\n',
        '.npmrc': 'audit=false\nfund=false\nupdate-notifier=false\n',
      },
    },
  );
  await execa('npm', ['install', '--package-lock-only', '--offline'], {
    cwd: box.root,
    env: box.env,
    extendEnv: false,
  });
  await box.configure({ ...contained(box), worktree: { setup: ['npm ci'] } });
  await box.commit();
  await box.must('start', 'PLAN.md', '--name', 'w', '--yes', '--land', '--detach');
  await until(() => ['A', 'B'].every((row) => existsSync(join(box.stage, row))), 200);
  await kill(await box.workerPid());
  box.open('go');
  await box.settle();
  for (const row of ['A', 'B']) {
    const texts = [`${row}.port`, `${row}.socket`, `.vscode/${row}.json`].map((file) =>
      readFileSync(join(box.root, file), 'utf8').trim(),
    );
    expect([texts, box.runs(row)]).toEqual([
      [row, row, '{}'],
      [1, 1],
    ]);
  }
});

test('a stop says what was blocked and how to allow it, and doctor proves the sandbox', async () => {
  const port = await listen(0);
  const sh = `cat ~/.aws/config ~/nowhere; touch /usr/wave-out; curl -s --noproxy '' http://127.0.0.1:${port}; echo 'DATABASE_URL is not set'`;
  const box = await createWaveBox(
    { A: { worker: [{ sh, result: { outcome: 'blocked' } }] } },
    { env: { DATABASE_URL: 'x' } },
  );
  await box.write(join(box.env.HOME, '.aws/config'), '');
  await box.configure(contained(box));
  const { question } = (await box.start()).value.rows[0].stop;
  for (const line of [
    `"network": ["127.0.0.1:${port}"]`,
    '"write": ["/usr/wave-out"]',
    '"read": ["~/.aws/config"]',
    '"env": ["DATABASE_URL"]',
  ])
    expect(question).toContain(line);
  expect(question).not.toContain('~/nowhere');
  expect(await box.must('doctor')).toMatch(/Sandbox +tried from inside/);
});

test('it is on with no key: a machine that cannot start it is refused with the remedy, and a person may go without', async () => {
  const box = await createWaveBox({ A: { worker: [{ result: { outcome: 'blocked' } }, {}] } });
  const bin = join(box.stage, 'bin');
  mkdirSync(bin);
  await execa('sh', ['-c', 'for p in git sh bash node which true mkfifo socat; do ln -s "$(which $p)" .; done'], {
    cwd: bin,
  });
  Object.assign(box.env, { PATH: bin, XDG_CACHE_HOME: join(box.stage, 'cache') });
  const remedy =
    /The sandbox needs bubblewrap\. .*Run:\n +(sudo )?apt-get update && (sudo )?apt-get install -y bubblewrap/;
  rmSync(join(box.root, 'wave.config.json'));
  expect(await box.must('init')).toMatch(remedy);
  expect(await box.read('wave.config.json')).not.toContain('sandbox');

  await box.configure({ sandbox: undefined });
  expect((await box.wave('doctor')).stdout).toMatch(remedy);
  const refusal = async (...words) => {
    const { exitCode, stderr } = await box.wave(...words, '--yes');
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('pass --no-sandbox')]);
    return stderr;
  };
  expect(await refusal('start', 'PLAN.md')).toMatch(remedy);
  expect(await refusal('prepare', '--goal', 'A shop')).toMatch(remedy);
  await box.write(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1');
  chmodSync(join(bin, 'bwrap'), 0o755);
  expect(await refusal('start', 'PLAN.md')).toMatch(/cannot start: bwrap: setting up uid map.*\n.*namespaces/);
  expect(box.runs('A')).toEqual([0, 0]);

  expect((await box.start('--no-sandbox')).stderr).toMatch(/Sandbox +off/);
  // A retry brings the configuration as it is now, in which the sandbox is on.
  await box.must('retry', 'A');
  await box.settle();
  expect(await box.must('status')).toMatch(/1 ready.*The sandbox is off/s);
  await box.configure({ sandbox: { enabled: false } });
  expect((await box.wave('doctor')).stdout).toMatch(/^warn\w* +Sandbox +off/m);
});
