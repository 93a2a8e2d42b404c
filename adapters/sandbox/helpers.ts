import { exec } from 'node:child_process';
import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { tokensIn } from '../../domain/sandbox/grants.js';
import { replaceFile } from '../system/below.js';
import { parseLogin, rememberLent } from './login-secrets.js';
import type { Helper } from './policy.js';

const HELPER_SECONDS = 30;
/** Claude Code asks again every five minutes, and after a refusal. */
const AGAIN_MS = 60_000;

function printedBy({ title, command, env }: Helper): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { env, cwd: homedir(), timeout: HELPER_SECONDS * 1000, killSignal: 'SIGKILL' } as const;
    exec(command, options, (error, stdout) => {
      if (!error && stdout.trim()) return resolve(stdout.trim());
      // Neither the command nor its output is quoted: either may hold the secret.
      const failure = error?.killed ? `did not finish in ${HELPER_SECONDS} s` : `exited with ${error?.code}`;
      reject(new Error(`${title} ${error ? failure : 'printed nothing'}. Run it in a terminal to see why`));
    }).stdin?.end();
  });
}

/** Keeps what a helper prints where the agent reads it. Returns the first tokens, and the way to stop. */
export async function serveHelper(helper: Helper): Promise<{ tokens: string[]; end(): void }> {
  let isOver = false;
  async function refresh(): Promise<string[]> {
    const text = await printedBy(helper);
    const tokens = tokensIn(parseLogin(text) ?? { key: text });
    rememberLent(tokens);
    if (!isOver) replaceFile(helper.file, text);
    return tokens;
  }
  const tokens = await refresh();
  const again = setInterval(() => refresh().catch(() => {}), AGAIN_MS);
  function end(): void {
    isOver = true;
    clearInterval(again);
    rmSync(helper.file, { force: true, recursive: true });
  }
  return { tokens, end };
}
