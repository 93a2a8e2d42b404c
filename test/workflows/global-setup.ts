import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { bundleWorkflows } from '../../scripts/bundle-workflows.mjs';
import { ensureTemporal } from '../../worker/server/temporal-binary.js';
import { THRIFTY_GO } from '../support/go.js';

/** So low that a test can reach it. */
export const LONG_HISTORY = 400;

async function startServer() {
  const executable = { type: 'existing-path', path: await ensureTemporal(console.error) } as const;
  const settings = [
    `limit.historyCount.suggestContinueAsNew=${LONG_HISTORY}`,
    'system.forceSearchAttributesCacheRefreshOnRead=false',
    'history.workflowIdReuseMinimalInterval="0s"',
  ];
  const extraArgs = settings.flatMap((setting) => ['--dynamic-config-value', setting]);
  // The server takes no environment but this process's.
  Object.assign(process.env, THRIFTY_GO);
  return TestWorkflowEnvironment.createLocal({
    server: { executable, extraArgs, log: { format: 'pretty', level: 'never' } },
  });
}

export default async function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'wave-workflows-'));
  const bundle = join(folder, 'bundle.js');
  const [environment] = await Promise.all([startServer(), bundleWorkflows(bundle)]);
  project.provide('workflows', { address: environment.address, bundle, folder });
  return async () => {
    await environment.teardown();
    rmSync(folder, { recursive: true, force: true });
  };
}
