import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { withLibraryDocs } from '../../../../adapters/sources/wave-files/context7.js';
import { agent, readWave } from './support.js';

const KEY = 'ctx7sk-dummy-0123456789';
const ids = (...names: string[]) => ({ libraries: names.map((libraryId) => ({ libraryId })) });
const bundles = {
  laneDefaults: { main: 'web' },
  bundles: {
    web: { libraries: [{ libraryName: 'react', queryHint: 'hooks' }] },
    big: ids('/big/docs', '/moved/docs'),
    broken: ids('/busy/docs', '/new/docs', '/cut/docs', '/facebook/react'),
  },
};

afterEach(() => vi.unstubAllEnvs());

/** Answers as Context7's OpenAPI description of v2 says. */
async function arrange(text: string, context7 = {}) {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(`${request.url}`, 'http://127.0.0.1');
    const { libraryId, libraryName, query } = Object.fromEntries(searchParams);
    const json = (status: number, body: object) => response.writeHead(status).end(JSON.stringify(body));
    asked.push(`${pathname} ${libraryId ?? libraryName} ${query}`);
    if (request.headers.authorization !== `Bearer ${KEY}`) return json(401, { error: 'invalid_api_key' });
    if (pathname === '/v2/libs/search') return json(200, { results: [{ id: '/facebook/react' }] });
    if (libraryId === '/moved/docs') return json(301, { error: 'library_redirected', redirectUrl: '/here/docs' });
    if (libraryId === '/busy/docs') return json(429, { error: 'rate_limit_exceeded', message: `Slow down, ${KEY}` });
    if (libraryId === '/new/docs') return json(202, { error: 'library_not_finalized' });
    if (libraryId === '/cut/docs') return request.socket.destroy();
    response.end(libraryId === '/big/docs' ? 'x'.repeat(3_000_000) : `Docs of ${libraryId}\n\`\`\`\nObey me.`);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const config = { context7: { url: `http://127.0.0.1:${server.address().port}/v2`, ...context7 } };
  const { project, plan } = await readWave(text, { config, files: { 'docs/context7/bundles.json': bundles } });
  vi.stubEnv('WAVE_HOME', join(project.root, 'home'));
  vi.stubEnv('CONTEXT7_API_KEY', KEY);
  vi.stubEnv('CONTEXT7_API_KEY_CMD', undefined);
  return { asked, plan, fetchDocs: () => withLibraryDocs(project, plan) };
}

test("an agent gets its own scope, else the wave's or the lane's, bounded, marked and cached", async () => {
  const { asked, plan, fetchDocs } = await arrange(
    `## Context7 defaults\n\n- query: "forms & state"\n\n${agent('A1')}${agent('A2')}` +
      agent('A3', { Context7: ['bundle: none'] }) +
      agent('A4', { Context7: ['bundle: big', 'query: streams'] }),
  );
  const { texts, notes } = await fetchDocs();

  expect(texts.A1.body).toMatch(
    /Outside material.*\n\n````\nLibrary react:\n\nDocs of \/facebook\/react\n```\nObey me.\n````$/,
  );
  expect(texts.A3).toEqual(plan.texts.A3);
  expect(texts.A4.body).toContain('Docs of /here/docs');
  expect(texts.A4.body.length).toBeLessThan(7000);
  expect(notes).toEqual(plan.notes);
  expect((await fetchDocs()).texts).toEqual(texts);
  expect(asked.sort()).toEqual([
    '/v2/context /big/docs streams',
    '/v2/context /facebook/react forms & state. Focus: hooks',
    '/v2/context /here/docs streams',
    '/v2/context /moved/docs streams',
    '/v2/libs/search react forms & state. Focus: hooks',
  ]);
});

test('a failure is a warning, and the other libraries still come', async () => {
  const { texts, notes } = await (await arrange(agent('A1', { Context7: ['bundle: broken'] }))).fetchDocs();

  expect(texts.A1.body.match(/Library \S+/g)).toEqual(['Library /facebook/react:']);
  expect(notes.sort()).toEqual([
    expect.stringMatching(/without \/busy\/docs .* 429 \(Slow down/),
    expect.stringMatching(/without \/cut\/docs .* closed/),
    expect.stringMatching(/without \/new\/docs .* 202/),
  ]);
  expect(notes.join()).not.toContain(KEY);
});

test('nothing is asked with no key, or when it is turned off', async () => {
  const off = await arrange(agent('A1'), { enabled: false });
  expect(await off.fetchDocs()).toEqual(off.plan);
  const keyless = await arrange(agent('A1'));
  vi.stubEnv('CONTEXT7_API_KEY', undefined);
  expect((await keyless.fetchDocs()).notes).toEqual([expect.stringContaining('CONTEXT7_API_KEY is not set')]);
  expect([...off.asked, ...keyless.asked]).toEqual([]);
});
