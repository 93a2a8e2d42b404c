import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { step } from '../../adapters/system/steps.js';
import { showingSteps } from '../../client/cli/steps.js';
import { withTerminal } from '../../client/cli/terminal.js';

const TOKEN = 'dummy-gitea-token-0123456789';

/** What is written to stderr while a command runs, which lasts until `cue` has been written. */
async function shown(isTTY: boolean, cue: string) {
  const run = mkdtempSync(join(tmpdir(), 'wave-step-'));
  vi.stubEnv('TERM', 'xterm');
  vi.stubEnv('GITEA_TOKEN', TOKEN);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(run, { recursive: true });
  });
  writeFileSync(join(run, 'output.log'), `first\n10%\r\u001b]0;title\u0007${'漢'.repeat(40)}\r\n\n`);
  let written = '';
  const stream = new Writable({
    write(chunk, _, done) {
      written += chunk;
      done();
    },
  });
  const stderr = Object.assign(stream, { isTTY, columns: 40, rows: 10 });
  const command = () =>
    step({ what: `npm test\n${TOKEN}`, run }, () => vi.waitUntil(() => written.includes(cue), 60_000));
  await withTerminal({ stderr }, () => showingSteps('Getting ready', command));
  return written;
}

test('a terminal shows the command, its time and its last line, as text that fits and holds no secret', async () => {
  const written = await shown(true, '漢');
  expect(written).toMatch(/\d+ s {2}npm test .*\n {2}漢{18}…\n/);
  expect(written).not.toMatch(/dummy|title|10%|first/);
});

test('a log gets one plain line for the command', async () => {
  expect(await shown(false, 'npm')).toMatch(/^Running npm test \[[^\]\n]*\]\n$/);
});
