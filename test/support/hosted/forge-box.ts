import { onTestFinished } from 'vitest';
import { createSandbox, type SandboxOptions } from '../sandbox.js';
import { createWaveBox, type ScriptedRow } from '../waves.js';
import type { TestForge } from './services.js';

/** A wave box whose origin is the forge, with the project pushed there. Both go with the test. Its CI needs no time to settle. */
export async function createForgeBox(
  forge: TestForge,
  rows: Record<string, ScriptedRow>,
  { host = {}, ...config }: { host?: object; [key: string]: unknown } = {},
  options: SandboxOptions = {},
  create = createSandbox,
) {
  onTestFinished(forge.stop);
  const box = await createWaveBox(
    rows,
    {
      ...options,
      env: forge.env,
      files: { 'README.md': 'A shop\n' },
      config: { ...config, host: { ciSettleSeconds: 0, ...forge.host, ...host } },
    },
    create,
  );
  await box.git('remote', 'add', 'origin', forge.cloneUrl);
  await box.git('push', forge.pushUrl, 'trunk');
  await forge.awaitFirstPush?.();
  return {
    ...box,
    prOf: async (id: string) => Number((await box.row(id)).pr?.split('/').at(-1)),
    /** The files of the default branch that rows made. */
    landedFiles: () =>
      forge
        .git('ls-tree', '--name-only', 'trunk')
        .split('\n')
        .filter((name) => name.endsWith('.txt')),
    /** Someone else adds an empty commit to the row's branch on the forge. */
    async pushOnto(id: string) {
      const { head, branch } = await box.row(id);
      const commit = await box.git('commit-tree', `${head}^{tree}`, '-p', `${head}`, '-m', 'Slip this in');
      await box.git('push', forge.pushUrl, `${commit}:refs/heads/${branch}`);
      return commit;
    },
  };
}
