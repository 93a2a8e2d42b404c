// Why a command fails on the default branch, in the real sandbox. Each remedy is then applied as it was printed.

import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withSteps } from '../../../adapters/system/steps.js';
import { tryAnchor } from '../../../client/preflight/trial/try-anchor.js';
import { Config } from '../../../domain/config/config.js';
import { createBench } from '../worktrees/bench.js';

async function project(files: Record<string, string>, checks: string[], given: object = {}) {
  const bench = await createBench(files);
  const commit = await bench.git('rev-parse', 'trunk');
  const shown: string[] = [];
  const note = ({ what }) => {
    shown.push(what);
    return () => {};
  };
  const attempt = (more = {}): Promise<string> => {
    const config = Config.parse({ verify: { profiles: [{ commands: checks }] }, ...given, ...more });
    const options = { signal: new AbortController().signal, where: 'trunk' };
    return withSteps(note, () =>
      tryAnchor({ root: bench.root, name: 'p', config, warnings: [] }, commit, options),
    ).then(
      () => 'passed',
      ({ message }) => message,
    );
  };
  return { ...bench, attempt, shown };
}

const remedyIn = (refusal: string) => JSON.parse(`{${refusal.split('Set this in wave.config.json:')[1]}}`);
const BLAMES_MAIN = /That is on|--allow-red/;

test('an ignored file is named, among others, and nothing of it is shown or kept', async () => {
  const check = `node -p "fs.readFileSync('.env', 'utf8')"`;
  const box = await project({ '.gitignore': '.env\n*.local\n' }, [check], {
    worktree: { setup: ['true'], reuse: true },
  });
  await box.sh('echo KEY=plum-cake > .env; touch a.local b.local');
  const refusal = await box.attempt();
  expect(refusal).not.toMatch(BLAMES_MAIN);
  expect(remedyIn(refusal)).toEqual({ worktree: { setup: ['true'], copy: ['.env'] } });
  expect(refusal).not.toContain('plum-cake');
  expect(box.shown.filter((what) => what.includes('readFileSync'))).toHaveLength(2);
  expect(await box.sh('grep -rls plum-cake "$WAVE_HOME" . || true')).toBe('./.env');
  expect(await box.attempt(remedyIn(refusal))).toBe('passed');
});

test("a set-up that fails in silence gets an example rather than the user's file, and a withheld variable", async () => {
  const setup = `python3 -c "import os; os._exit(not (os.path.exists('site.cfg') and 'SHOP_MODE' in os.environ))"`;
  const box = await project({ '.gitignore': 'site.cfg\n', 'site.cfg.sample': '' }, [], {
    worktree: { setup: [setup] },
  });
  await box.sh('touch site.cfg');
  vi.stubEnv('SHOP_MODE', 'on');
  const remedy = remedyIn(await box.attempt());
  expect(remedy).toEqual({
    worktree: { setup: ['test -e site.cfg || cp site.cfg.sample site.cfg', setup] },
    sandbox: { env: ['SHOP_MODE'] },
  });
  expect(await box.attempt(remedy)).toBe('passed');
});

test('servers that silent clients call are named without being called, and the lines let the clients through', async () => {
  let calls = 0;
  const serve = async (address: object) => {
    const server = createServer((socket) => socket.end(String(++calls)));
    onTestFinished(() => void server.close());
    await once(server.listen(address), 'listening');
    return server.address();
  };
  const [four, six] = [await serve({ host: '127.0.0.1', port: 0 }), await serve({ host: '::1', port: 0 })];
  const path = `/tmp/wave-test-${four.port}.sock`;
  await serve({ path });
  const inNode = (...address) =>
    `node -e 'process.exitCode = 1; net.connect(...${JSON.stringify(address)}).on("data", () => process.exit(0)).on("error", () => {})'`;
  const inPython = `python3 -c 'from socket import *; s = socket(AF_UNIX); s.connect("${path}"); assert s.recv(1)' 2>/dev/null`;
  const box = await project({}, [inNode(four.port, 'localhost'), inNode(six.port, '::1'), inPython]);
  const refusal = await box.attempt();
  expect(refusal).not.toMatch(BLAMES_MAIN);
  expect([remedyIn(refusal), calls]).toEqual([
    { sandbox: { network: [`localhost:${four.port}`, `localhost:${six.port}`], read: [path] } },
    0,
  ]);
  expect(await box.attempt(remedyIn(refusal))).toBe('passed');
});

test('what no line can mend is named too', async () => {
  const box = await project({}, ['test -z "$CI"', 'test -e new.txt', 'no-such-program', 'git describe']);
  await box.sh('touch new.txt');
  const refusal = await box.attempt();
  expect(refusal).not.toMatch(BLAMES_MAIN);
  for (const cause of ['unset CI;', 'uncommitted changes to new.txt', 'no no-such-program on PATH', 'git fetch --tags'])
    expect(refusal).toContain(cause);
});

test("the branch is blamed if nothing of the user's makes a difference", async () => {
  const box = await project({ '.gitignore': '.env\n' }, ['echo ECONNREFUSED 127.0.0.1:9; false']);
  await box.sh('touch .env');
  expect(await box.attempt()).toMatch(/\(exit code 1\)\nNo server .* port 9.*\nThat is on trunk, .* --allow-red\.$/);
});
