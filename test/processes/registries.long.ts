// Needs Maven, Gradle, Cargo and Go. The only registry that is asked for anything is the test's own.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { TOOLS } from '../../adapters/worktrees/packages/default-hosts.js';
import { hostsIn } from '../../domain/config/sandbox/hosts.js';
import { createBench } from '../adapters/worktrees/bench.js';

test.each([
  ['maven', 1],
  ['gradle', 3],
  ['cargo', 2],
  ['go', 2],
  ['corepack', 2],
])('%s tells of its default hosts', async (tool, fewest) => {
  const [, , ask] = TOOLS.find(([name]) => name === tool);
  expect(hostsIn(await ask()).length).toBeGreaterThanOrEqual(fewest);
});

const names = (name: string) => `<groupId>a</groupId><artifactId>${name}</artifactId><version>1</version>`;
const pom = (name: string, parent = '') =>
  `<project><modelVersion>4.0.0</modelVersion>${parent && `<parent>${names(parent)}</parent>`}${names(name)}<packaging>pom</packaging></project>`;

test("Maven takes what the user has, and asks a private mirror for the rest once it has the mirror's login", async () => {
  const asked: string[] = [];
  const mirror = createServer(({ url, headers }, response) => {
    asked.push(url);
    if (!headers.authorization) response.writeHead(401, { 'www-authenticate': 'Basic realm="team"' }).end();
    else response.writeHead(url.endsWith('.pom') ? 200 : 404).end(pom('remote'));
  });
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void mirror.close());
  const bench = await createBench({ 'pom.xml': pom('shop', 'held') });
  await bench.write(join(bench.env.HOME, '.m2/repository/a/held/1/held-1.pom'), pom('held', 'remote'));
  await bench.write(
    join(bench.env.HOME, '.m2/settings.xml'),
    `<settings><servers><server><id>team</id><username>me</username><password>word</password></server></servers>
    <mirrors><mirror><id>team</id><mirrorOf>*</mirrorOf><url>http://127.0.0.1:${mirror.address().port}</url></mirror></mirrors></settings>`,
  );
  const check = async (sandbox) => {
    const row = await bench.row({ config: { sandbox } });
    return row.check(row.anchor, 'mvn -B -q validate');
  };
  expect((await check({})).join()).toContain('"read": ["~/.m2/settings.xml"]');
  expect(await check({ read: ['~/.m2/settings.xml'] })).toEqual([]);
  expect(asked.filter((url) => !url.includes('remote'))).toEqual([]);
});
