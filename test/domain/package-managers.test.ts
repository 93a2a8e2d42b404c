import { expect, test } from 'vitest';
import { explainDenials } from '../../domain/config/sandbox/denials.js';
import { hostsNamedIn, isGeneralPurpose } from '../../domain/config/sandbox/hosts.js';
import { mavenModuleFolder, mavenSettings, withoutMavenLogins } from '../../domain/config/sandbox/package-settings.js';

const [YES, NO] = ['https://yes.example.com/a', 'https://no.example.com/a'];

test.each([
  ['.npmrc', `@team:registry=${YES}\n# registry=${NO}`],
  ['pip.conf', `[global]\nextra-index-url =\n  ${YES}\nproxy = ${NO}`],
  ['web/package-lock.json', `"resolved": "${YES}",\n"funding": { "url": "${NO}" }`],
  ['pnpm-lock.yaml', `resolution: {tarball: ${YES}}\ndeprecated: see ${NO}`],
  ['Cargo.lock', `source = "sparse+${YES}"\nsource = "git+${NO}"`],
  ['pyproject.toml', `[[tool.poetry.source]]\nurl = "${YES}"\n[project.urls]\nhome = "${NO}"`],
  ['requirements/dev.txt', `--index-url ${YES}\n# ${NO}`],
  [
    'api/pom.xml',
    `<repositories><!-- ${NO} --><repository><url>${YES}</url></repository></repositories>
    <distributionManagement><repository><url>${NO}</url></repository></distributionManagement>`,
  ],
  [
    'build.gradle.kts',
    `repositories {\n  maven { url = uri("${YES}") }\n  // maven("${NO}")\n}\npublishing {\n  repositories { maven("${NO}") }\n}`,
  ],
  ['gradle/wrapper/gradle-wrapper.properties', `distributionUrl=${YES.replace(':', '\\:')}\n# ${NO}`],
])('%s gives the hosts that packages come from, and no other', (path, text) => {
  for (const saved of [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`])
    expect(hostsNamedIn(path, saved)).toEqual(['yes.example.com:443']);
});

test("a forge, a store of buckets and the repository's own server are no registries", () => {
  const remotes = ['git@git.example.com:team/shop.git', 'http://localhost:3000/team/shop', '/srv/shop'];
  const general = ['github.com:443', 'a.s3.eu-west-1.amazonaws.com:443', 'git.example.com:443', 'localhost:3000'];
  const hosts = [...general, 'packages.example.com:443', 'localhost:4873'];
  expect(hosts.filter((host) => isGeneralPurpose(host, remotes))).toEqual(general);
});

test("Maven's settings keep their mirrors and profiles, and lose every login", () => {
  const own = `<settings><!-- <mirrors>secret</mirrors> -->
    <servers><server><password>secret</password></server></servers>
    <proxies><proxy><password>secret</password></proxy></proxies>
    <mirrors><mirror><url>https://me:secret@yes.example.com/a</url></mirror></mirrors>
    <profiles><profile><id>team</id><properties><sonar.login>secret</sonar.login></properties>
      <repositories><repository><url>https://two.example.com/secret0a1b2c3d4e5f6a7b8c9d/b</url></repository></repositories>
    </profile></profiles></settings>`;
  const settings = mavenSettings(withoutMavenLogins(own), 'file:///held');
  expect(settings).not.toContain('secret');
  for (const kept of [YES, '<id>team</id>', '<url>https://two.example.com</url>']) expect(settings).toContain(kept);
});

test.each([
  ['<parent><groupId>a.b</groupId><artifactId>all</artifactId></parent><artifactId>api</artifactId>', 'a/b/api'],
  ['<parent><groupId>x</groupId></parent><groupId>a</groupId><artifactId>api</artifactId>', 'a/api'],
  ['<groupId>a</groupId><artifactId>..</artifactId>', ''],
])('the module of %s is installed in "%s"', (pom, folder) => {
  expect(mavenModuleFolder(`<project>${pom}</project>`)).toBe(folder);
});

test.each([
  ['npm error code E401', '.npmrc'],
  ['error: no token found for `team`, please run `cargo login --registry team`', '.cargo/credentials.toml'],
  ['Could not transfer artifact a:b:pom:1 from/to team: status code: 401', '.m2/settings.xml'],
])('after "%s", the refusal names the file with the login, until that is shown', (output, file) => {
  const machine = { home: '/home/me', exists: (path) => path === `/home/me/${file}` };
  const allowed = (read) =>
    explainDenials({ write: [], hide: ['/home'], read, withheld: [] }, [], output, machine).map(({ allow }) => allow);
  expect(allowed([])).toEqual([`"read": ["~/${file}"]`]);
  expect(allowed([`/home/me/${file}`])).toEqual([]);
});
