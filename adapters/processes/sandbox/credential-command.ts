import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { tokensIn } from '../../../domain/config/sandbox/grants.js';
import { parseLogin, rememberLent } from '../../system/secrets/login-secrets.js';
import { printedSecret } from '../../system/secrets/printed-secret.js';
import { replaceFile } from '../../system/untrusted-files.js';
import type { CredentialCommand } from './policy.js';

/** Claude Code asks again every five minutes, and after a refusal. */
const AGAIN_MS = 60_000;

const printedBy = ({ title, command, env }: CredentialCommand): Promise<string> =>
  printedSecret(command, (what) => new Error(`${title} ${what}`), { env, cwd: homedir() });

/** Keeps the command's output fresh in the file that the agent reads. Returns the tokens so far, and a way to stop. */
export async function serveCredential(source: CredentialCommand): Promise<{ tokens: Set<string>; end(): void }> {
  let isOver = false;
  const tokens = new Set<string>();
  async function refresh(): Promise<void> {
    const text = await printedBy(source);
    const fresh = tokensIn(parseLogin(text) ?? { key: text });
    rememberLent(fresh);
    for (const token of fresh) tokens.add(token);
    if (!isOver) replaceFile(source.file, text);
  }
  await refresh();
  const again = setInterval(() => refresh().catch(() => {}), AGAIN_MS);
  function end(): void {
    isOver = true;
    clearInterval(again);
    rmSync(source.file, { force: true, recursive: true });
  }
  return { tokens, end };
}
