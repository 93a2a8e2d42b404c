import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { zodInEnglish } from './bundle-programs.mjs';

const root = join(import.meta.dirname, '..');

/** Bundles the workflows from their sources, for the build and for the workflow tests. */
export async function bundleWorkflows(outfile) {
  const outdir = await mkdtemp(join(root, 'node_modules', '.wave-workflows-'));
  try {
    // Temporal freezes what a preloaded module exports, and a zod schema caches in itself. As one module, the
    // workflows export only functions.
    await build({
      entryPoints: {
        index: join(root, 'workflows/index.ts'),
        converter: join(root, 'workflows/common/payload-converter.ts'),
      },
      outdir,
      bundle: true,
      format: 'esm',
      target: 'node20',
      external: ['@temporalio/*'],
      plugins: [zodInEnglish],
    });
    const { code } = await bundleWorkflowCode({
      workflowsPath: join(outdir, 'index.js'),
      payloadConverterPath: join(outdir, 'converter.js'),
      // Loaded once, instead of once for each row. So no module of theirs may keep state.
      preloadModules: [join(outdir, 'index.js')],
      logger: new DefaultLogger('WARN'),
    });
    await writeFile(outfile, code);
  } finally {
    await rm(outdir, { recursive: true, force: true });
  }
}
