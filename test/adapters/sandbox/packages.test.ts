// Every file that these scripts reach for is one that the test has planted.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runShell } from '../../../adapters/worktrees/make/shell.js';
import { worktreePolicy } from '../../../adapters/worktrees/make/worktree-policy.js';
import { createBench } from '../worktrees/bench.js';

const PROJECT = {
  'package.json': '{}',
  'web/yarn.lock': 'a@1:\n  resolved "https://yarn.example.com/a"\nb@1:\n  resolved "https://github.com/b"',
  'test/fixtures/.npmrc': 'registry=https://sample.example.com',
  'Cargo.toml': '',
  'Cargo.lock': '[[package]]\nname = "Money"\nversion = "1.0.0"\n',
  'go.mod': 'module shop\n',
  'go.sum': 'example.com/Money v1.0.0 h1:a=\n',
  'pom.xml': '<project><groupId>a.b</groupId><artifactId>shop</artifactId></project>',
  'build.gradle': '',
  '.pre-commit-config.yaml': 'repos: [{ repo: https://example.com/ours }]',
};

/** The user's downloads, each with the way to it in the sandbox. */
const LENT = {
  '.cache/node/corepack/v1/pnpm/9.0.0/a': '$COREPACK_HOME/v1/pnpm/9.0.0/a',
  '.cargo/registry/cache/r-1/Money-1.0.0.crate': '$CARGO_HOME/registry/cache/r-1/Money-1.0.0.crate',
  '.cargo/registry/index/r-1/.cache/mo/ne/money': '$CARGO_HOME/registry/index/r-1/.cache/mo/ne/money',
  'go/pkg/mod/cache/download/example.com/!money/@v/v1.0.0.zip':
    '$GOMODCACHE/cache/download/example.com/!money/@v/v1.0.0.zip',
  '.gradle/caches/modules-2/a': '$GRADLE_RO_DEP_CACHE/modules-2/a',
  '.gradle/wrapper/dists/g/1/gradle/a': '$GRADLE_USER_HOME/wrapper/dists/g/1/gradle/a',
  '.m2/repository/a/b/money/1/a': '$HOME/.m2/repository/a/b/money/1/a',
  '.cache/pre-commit/repo1/a': '$HOME/.cache/pre-commit/repo1/a',
};

const PRIVATE = {
  '.cargo/credentials.toml': 'token = "secret-cargo"',
  '.gradle/gradle.properties': 'signing=secret-gradle\norg.gradle.parallel=true',
  '.gradle/init.d/scan.gradle': 'accessKey = "secret-script"',
  '.m2/settings.xml': '<settings><servers><server><password>secret-maven</password></server></servers></settings>',
  '.m2/repository/a/b/shop/1/a': 'secret-stale',
  '.yarnrc.yml': 'npmRegistryServer: https://berry.example.com\nnpmAuthIdent: me:secret-yarn',
  '.cache/pre-commit/db.db': 'https://me:secret-address@example.com/theirs',
  '.cache/pre-commit/patch1': 'secret-unstaged',
  '.cache/pre-commit/repo1/.git/config': 'url = https://example.com/ours',
  '.cache/pre-commit/repo2/.git/config': 'url = https://example.com/theirs',
  '.cache/pre-commit/repo2/a': 'secret-theirs',
};

test("a worktree reads the user's downloads, changes none, gets no login, and gains no host by its own files", async () => {
  const bench = await createBench(PROJECT);
  const inHome = (path: string) => join(bench.env.HOME, path);
  for (const path of Object.keys(LENT)) await bench.write(inHome(path), 'lent\n');
  for (const [path, text] of Object.entries(PRIVATE)) await bench.write(inHome(path), text);
  const row = await bench.row({ config: { sandbox: {} } });
  const worktree = await row.open();
  const secrets = `grep -Rhos 'secret-[a-z]*' ~/.[cgmy]* "$PWD.cache" | sort -u | xargs echo found`;
  const script = `for f in ${Object.values(LENT).join(' ')}; do cat $f; (echo changed >$f) 2>/dev/null; done | wc -l
    ${secrets}; grep -c '<port>[0-9]' "$MAVEN_USER_HOME/settings.xml"; cat "$GRADLE_USER_HOME/gradle.properties"
    echo registry=https://own.example.com >.npmrc; false`;
  const seen = async (workspace, key) => (await runShell(workspace, key, script, worktree)).excerpt.split('\n');

  expect((await seen(row.workspace, 'a')).slice(0, 4)).toEqual(['8', 'found', '2', 'org.gradle.parallel=true']);
  for (const path of Object.keys(LENT)) expect(readFileSync(inHome(path), 'utf8')).toBe('lent\n');
  const { hosts } = await worktreePolicy(row.workspace, worktree);
  expect(hosts.filter((host) => /example|github/.test(host))).toEqual([
    'berry.example.com:443',
    'yarn.example.com:443',
  ]);

  const { config } = row.workspace;
  const sandbox = { ...config.sandbox, read: ['~/.cargo/credentials.toml', '~/.m2/settings.xml'], hide: ['~/go'] };
  const allowed = await seen({ ...row.workspace, config: { ...config, sandbox } }, 'b');
  expect(allowed).toContain('found secret-cargo secret-maven');
  // A link into a hidden cache would keep Go from downloading the module.
  expect(
    readdirSync(`${worktree.dir}.cache/gomodcache/cache/download/example.com/!money/@v`, {
      withFileTypes: true,
    }).filter((entry) => entry.isSymbolicLink()),
  ).toEqual([]);
});
