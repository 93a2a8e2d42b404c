// A registry on this machine, for npm's kin, Python, Cargo, Go and Ruby. A test decides when a version is published.

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Any name is a package. These have dependencies. For npm's kin, `old` needs an earlier `left` than a row gets. */
const NEEDS = { left: ['deep'], middle: ['shared'], right: ['shared'], gone: ['deep'], old: ['left'] };

const GEMS = [...Object.keys(NEEDS), 'kept', 'deep', 'shared'];

const PACK = `
import io, json, sys, tarfile, zipfile, gzip
files, out = json.load(sys.stdin), io.BytesIO()
if sys.argv[1] == 'zip':
    with zipfile.ZipFile(out, 'w') as archive:
        for name, text in files.items(): archive.writestr(zipfile.ZipInfo(name), text)
else:
    with tarfile.open(fileobj=out, mode='w:gz') as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name); info.size = len(text); archive.addfile(info, io.BytesIO(text.encode()))
sys.stdout.buffer.write(out.getvalue())`;

export async function startRegistry() {
  const versions = ['0.1.0', '1.0.0'];
  const archives = new Map();
  const pack = (kind: string, files: object) => {
    const input = JSON.stringify(files);
    if (!archives.has(input)) archives.set(input, execFileSync('python3', ['-I', '-S', '-c', PACK, kind], { input }));
    return archives.get(input);
  };
  const hash = (kind: string, bytes: Buffer, as = 'hex') => createHash(kind).update(bytes).digest(as);
  const each = (name: string, line: (other: string) => unknown) => (NEEDS[name] ?? []).map(line);

  const packageJson = (name: string, version: string) => ({
    name,
    version,
    dependencies: Object.fromEntries(each(name, (other) => [other, name === 'old' ? '^0.1.0' : '^1.0.0'])),
  });
  const tarball = (name: string, version: string) =>
    pack('tar', { 'package/package.json': JSON.stringify(packageJson(name, version)) });
  const wheel = (name: string, version: string) =>
    pack('zip', {
      [`${name}-${version}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${each(name, (other) => `Requires-Dist: ${other}>=1\n`).join('')}`,
      [`${name}-${version}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${name}-${version}.dist-info/RECORD`]: '',
    });
  const goMod = (name: string) =>
    `module example.test/${name}\ngo 1.21\n${each(name, (other) => `require example.test/${other} v1.0.0\n`).join('')}`;
  const crate = (name: string, vers: string) => ({
    name,
    vers,
    deps: each(name, (other) => ({ name: other, req: '^1', features: [], optional: false, default_features: true })),
    cksum: hash('sha256', Buffer.from(name + vers)),
    features: {},
  });

  const gem = (name: string) =>
    `---\n${versions.map((version) => `${version} ${each(name, (other) => `${other}:>= 1`)}|checksum:${hash('sha256', Buffer.from(name + version))}\n`).join('')}`;

  const routes = {
    '/npm/(\\w+)/-/\\w+-(.+)\\.tgz': tarball,
    '/npm/(\\w+)': (name) => ({
      name,
      'dist-tags': { latest: versions.at(-1) },
      time: Object.fromEntries(versions.map((version) => [version, '2020-01-01T00:00:00Z'])),
      versions: Object.fromEntries(
        versions.map((version) => [
          version,
          {
            ...packageJson(name, version),
            dist: {
              tarball: `${url}/npm/${name}/-/${name}-${version}.tgz`,
              integrity: `sha512-${hash('sha512', tarball(name, version), 'base64')}`,
              shasum: hash('sha1', tarball(name, version)),
            },
          },
        ]),
      ),
    }),
    '/simple/(\\w+)/': (name) =>
      versions
        .map((version) => [`${name}-${version}-py3-none-any.whl`, hash('sha256', wheel(name, version))])
        .map(([file, sum]) => `<a href="/wheels/${file}#sha256=${sum}">${file}</a>`)
        .join('\n'),
    '/wheels/(\\w+)-([\\d.]+)-.*\\.whl': wheel,
    '/gems/versions': () =>
      `---\n${GEMS.map((name) => `${name} ${versions} ${hash('md5', Buffer.from(gem(name)))}\n`).join('')}`,
    '/gems/info/(\\w+)': gem,
    '/crates/config.json': () => ({ dl: `${url}/crates` }),
    '/crates/.*/(\\w+)': (name) => versions.map((version) => JSON.stringify(crate(name, version))).join('\n'),
    '/go/example.test/(\\w+)/@v/list': () => versions.map((version) => `v${version}\n`).join(''),
    '/go/example.test/(\\w+)/@v/(v[\\d.]+)\\.info': (_, Version) => ({ Version }),
    '/go/example.test/(\\w+)/@v/.*\\.mod': goMod,
    '/go/example.test/(\\w+)/@v/(.*)\\.zip': (name, version) =>
      pack('zip', {
        [`example.test/${name}@${version}/go.mod`]: goMod(name),
        [`example.test/${name}@${version}/a.go`]: `package ${name}\n${each(name, (other) => `import _ "example.test/${other}"\n`).join('')}`,
      }),
  };

  const server = createServer((request, response) => {
    for (const [pattern, answer] of Object.entries(routes)) {
      const found = new RegExp(`^${pattern}$`).exec(request.url);
      if (!found) continue;
      const body = answer(...found.slice(1));
      const isJson = body.constructor === Object;
      response.writeHead(200, { 'content-type': isJson ? 'application/json' : 'text/html' });
      return response.end(isJson ? JSON.stringify(body) : body);
    }
    response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, publish: () => versions.push('0.1.7', '1.7.0') };
}
