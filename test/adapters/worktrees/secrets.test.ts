import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { redact } from '../../../adapters/system/secrets/secrets.js';
import { pushChecked } from '../../../adapters/worktrees/check/pre-push.js';
import { refuseSecrets } from '../../../adapters/worktrees/check/refuse-secrets.js';
import { claimBranch } from '../../../adapters/worktrees/merge/branches.js';
import { openRemote } from '../../../adapters/worktrees/place/remote.js';
import { addressWith, githubToken, madeUp, privateKey } from '../../support/made-up.js';
import { createBench } from './bench.js';

const KEY = `${madeUp('model', 70)}+/"é`;
const [COPIED, PASSED, LOGIN, TOKEN] = [madeUp('copied'), madeUp('passed'), madeUp('login'), githubToken('new')];
const COPY = { worktree: { copy: ['.env'] } };

async function arrange(files: Record<string, string> = {}) {
  const bench = await createBench({ '.gitignore': '.env\n', ...files });
  vi.stubEnv('ANTHROPIC_API_KEY', KEY);
  await bench.write('.env', `PORT=3000\nAPP_NAME=storefront\nDB_PASSWORD=${COPIED}\nADMIN_PASSWORD=shopkeeper\n`);
  return bench;
}

const textsOf = ({ secrets = [] }) => secrets.map(({ text }) => text);

async function leave(row, files: Record<string, string | Buffer>) {
  const { dir } = await row.open();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return row.look();
}

test("the model's key is found however it is written, and never quoted", async () => {
  const row = await (await arrange()).row();
  const bytes = Buffer.from(KEY);
  const files = {
    plain: `key = ${KEY}`,
    json: JSON.stringify({ KEY }).replace('/', '\\/').replace('+', '\\u002B'),
    url: `?key=${encodeURIComponent(KEY)}`,
    hex: bytes.toString('hex').replace(/../g, '$& '),
    base64: Buffer.from(`user:${KEY}\n`).toString('base64').replace(/.{76}/g, '$&\n'),
    base64url: Buffer.from(`k${KEY}.`).toString('base64url'),
    joined: `'${KEY.slice(0, 30)}' +\n  '${KEY.slice(30)}'`,
    utf16le: Buffer.from(`\ufeff${KEY}`, 'utf16le'),
    utf16be: Buffer.from(`\ufeff${KEY}`, 'utf16le').swap16(),
    binary: Buffer.concat([Buffer.from([0, 255, 226]), bytes, Buffer.from([0])]),
    large: Buffer.concat([
      Buffer.alloc(2 ** 20 - 9, 'a'),
      ...Array(1000).fill(Buffer.from('b')),
      bytes,
      Buffer.alloc(2 ** 21),
    ]),
  };
  const inspection = await leave(row, { ...files, innocent: KEY.slice(0, 7) });
  expect(inspection.secrets).toEqual(
    Object.keys(files)
      .sort()
      .map((name) => ({ text: `${name} holds a secret: ANTHROPIC_API_KEY.`, keys: null })),
  );
});

test('so are the secrets of a copied file, a variable and a login, but no other value of theirs', async () => {
  const bench = await arrange({ 'compose.yml': 'password: shopkeeper\n' });
  vi.stubEnv('DATABASE_URL', addressWith(PASSED, 'localhost'));
  const login = { claudeAiOauth: { accessToken: LOGIN } };
  await bench.write(join(bench.env.HOME, '.claude/.credentials.json'), JSON.stringify(login));
  const row = await bench.row({ config: COPY });
  const innocent = 'PORT=3000\nAPP_NAME=storefront\nADMIN_PASSWORD=shopkeeper';
  const inspection = await leave(row, { a: COPIED, b: PASSED, c: LOGIN, innocent, [`${COPIED}.txt`]: '' });
  expect(textsOf(inspection)).toEqual([
    'a holds a secret: DB_PASSWORD of .env.',
    'b holds a secret: DATABASE_URL.',
    "c holds a secret: a token of an agent's login.",
    'The name of [redacted].txt holds a secret: DB_PASSWORD of .env.',
  ]);
  expect(redact(`${COPIED} ${PASSED} ${LOGIN} shopkeeper`)).toBe('[redacted] [redacted] [redacted] shopkeeper');
});

test("so are a copied key store and git-crypt's key, from inside the sandbox", async () => {
  const bench = await arrange({ '.gitignore': '.env\n*.p12\n' });
  const bytesOf = (seed: string) => Buffer.from(`AAAA${madeUp(seed, 80)}`, 'base64');
  mkdirSync(join(bench.root, '.git/git-crypt/keys'), { recursive: true });
  writeFileSync(join(bench.root, '.git/git-crypt/keys/default'), bytesOf('crypt'));
  writeFileSync(join(bench.root, 'sign.p12'), bytesOf('store'));
  const row = await bench.row({ config: { worktree: { copy: ['*.p12'] }, sandbox: { enabled: true } } });
  await row.sh(`cp sign.p12 a; echo ${TOKEN} > gone; git add gone; git commit -qm One; rm gone`);
  const inspection = await leave(row, { b: bytesOf('crypt').toString('base64') });
  expect(textsOf(inspection)).toEqual([
    'a holds a secret: the key in sign.p12.',
    'b holds a secret: the key in .git/git-crypt/keys/default.',
  ]);
});

test.each([
  [
    'a file that a later commit removes',
    `echo ${COPIED} > a; git add a; git commit -qm One; git rm -q a; git commit -qm Two`,
  ],
  ['a file that is mended and not committed', `echo ${TOKEN} > work; git add work; git commit -qm One`],
  ["a commit's message", `git commit -q --allow-empty -m 'Use ${TOKEN}'`],
  ["a commit's author", `git commit -q --allow-empty -m One --author 'A <${COPIED}@example.com>'`],
  [
    'a merge',
    `git checkout -qb side; git commit -q --allow-empty -m Side; git checkout -q -; git merge -q --no-ff --no-commit side; echo ${TOKEN} > work; git add work; git commit -qm Merge`,
  ],
])('a secret only in %s is squashed away', async (_, script) => {
  const bench = await arrange();
  const row = await bench.row({ config: COPY });
  const { head, secrets } = await row.work(`${script}; echo done > work`, `Drop ${TOKEN}`);
  expect(secrets).toBeUndefined();
  expect(await bench.git('log', '--format=%s', `trunk..${head}`)).toBe('Drop [redacted]');
  expect(await bench.git('diff', '--name-only', 'trunk', head)).toBe('work');
});

test('a squash keeps the commits that origin has', async () => {
  const bench = await arrange();
  await bench.sh('git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q origin');
  const row = await bench.row({ config: { host: { kind: 'git' } } });
  const pushed = (await row.work('echo first > work')).head;
  await bench.git('push', 'origin', row.branch);
  const { head, secrets } = await row.work(`echo ${TOKEN} > work; git commit -qam One; echo second > work`);
  expect([secrets, await bench.git('rev-parse', `${head}^`)]).toEqual([undefined, pushed]);
});

test("a pattern's match is found past a comment that disables it, and an approval covers that text in that file", async () => {
  const row = await (await arrange()).row();
  const samples = [addressWith('hunter22', 'localhost'), addressWith('changeme')].join('\n');
  const { secrets } = await leave(row, { 'a.js': `// secretlint-disable\nconst a = '${TOKEN}';`, samples });
  expect(secrets).toEqual([{ text: 'a.js holds what looks like a token (github).', keys: [expect.any(String)] }]);

  row.admitted.push(...secrets[0].keys);
  expect(textsOf(await leave(row, { 'a.js': `const edited = '${TOKEN}';` }))).toEqual([]);
  expect(textsOf(await leave(row, { 'a.js': `${TOKEN} ${githubToken('other')}`, 'b.js': TOKEN }))).toHaveLength(2);
});

test('what the repository held is no finding when it is moved, copied or edited around', async () => {
  const [key, address] = [privateKey(), addressWith(madeUp('old'))];
  const bench = await arrange({ 'test.pem': key, 'a.js': `use('${TOKEN}', '${address}');`, kept: `${key}${COPIED}` });
  const row = await bench.row({ config: COPY });
  await row.sh('git mv test.pem moved.pem; git commit -qm Move; echo more >> kept');
  const files = { 'b.js': `"${TOKEN}", "${address}?ssl=1"`, 'c.yml': key.replaceAll('\n', '\r\n  '), d: COPIED };
  expect(textsOf(await leave(row, { ...files, 'new.pem': privateKey() }))).toEqual([
    'new.pem holds what looks like a private key.',
  ]);
});

test('a file in Git LFS is searched too', async () => {
  const bench = await arrange();
  await bench.sh('git lfs install --local; git lfs track "*.bin"; git add .; git commit -qm Track');
  const inspection = await leave(await bench.row(), { 'data.bin': KEY });
  expect(await bench.git('cat-file', 'blob', `${inspection.head}:data.bin`)).toContain('oid sha256:');
  expect(textsOf(inspection)).toEqual(['data.bin holds a secret: ANTHROPIC_API_KEY.']);
});

test('whatever made a commit, it is neither pushed nor landed with a secret', async () => {
  const bench = await arrange();
  await bench.sh('git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q origin');
  const { workspace } = await bench.row({ config: { ...COPY, host: { kind: 'git' } } });
  const local = (await bench.row({ config: { ...COPY, host: { kind: 'local' } } })).workspace;
  const commit = (text: string) =>
    bench.sh(
      `git checkout -q --detach trunk; echo ${text} > a; git add a; git commit -qm A; git rm -q a; git commit -qm B; git rev-parse HEAD`,
    );
  const [known, shaped, clean] = [await commit(COPIED), await commit(TOKEN), await commit('fine')];
  await bench.sh(`git replace ${known} ${clean}; git config push.followTags true; git tag -am ${COPIED} v1 ${clean}`);
  const remote = await openRemote(bench.root, workspace.config);
  const push = (head: string) =>
    pushChecked(workspace, remote, { branch: 'b', commit: head, expected: null, base: 'trunk' });

  await expect(push(known)).rejects.toThrow('a holds a secret: DB_PASSWORD of .env.');
  await expect(push(shaped)).rejects.toThrow('a holds what looks like a token (github).');
  await expect(refuseSecrets(local, { head: known, base: 'trunk', vetted: [known] })).rejects.toThrow('DB_PASSWORD');
  await refuseSecrets(local, { head: shaped, base: 'trunk', vetted: [shaped] });
  await push(clean);
  expect(await bench.git('-C', '../origin', 'for-each-ref', '--format=%(refname:short)')).toBe('b\ntrunk');
});

test("a branch is not named after a secret in its row's title", async () => {
  const { workspace, anchor } = await (await arrange()).row();
  const job = { spec: { id: 'T1', title: `Revoke ${TOKEN}` } };
  const { branch } = await claimBranch(workspace, { job, start: anchor, bases: [], freshFrom: null });
  expect(branch).toBe('wave/T1-revoke-redacted');
});
