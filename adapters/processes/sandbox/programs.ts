import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { programCache } from '../../system/home.js';
import { allOnPath } from '../../system/path.js';

/** What the sandbox needs on Linux, each with its package. macOS has all that it needs. */
export const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat' };
export type Program = keyof typeof PACKAGES;

/** Where Wave installs those programs if the machine lacks them. */
export const fetchedPrograms = (): string => join(programCache(), 'sandbox');

export function findProgram(name: Program): string | undefined {
  const [found] = [name, join(fetchedPrograms(), 'bin', name)].flatMap((program) => allOnPath(program));
  return found && realpathSync(found);
}

/** With this, a JVM uses the proxy. The library would look for it beside its own code, which is bundled. */
export const javaAgent = (): string =>
  join(
    createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime'),
    '../../vendor/java-proxy-agent/srt-proxy-agent.jar',
  );
