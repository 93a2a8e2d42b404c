// The steps that follow tsc. Bundling here saves every Temporal worker some seconds at start.
// The CLI, the Temporal worker, the wrapper and the ACP bridge are replaced by bundles of themselves.
// So find a file of the package with `packageFile`, never from `import.meta.url`, and load a CommonJS package on demand
// only through a module that re-exports it.
import { createHash } from 'node:crypto';
import { chmod, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundlePrograms } from './bundle-programs.mjs';
import { bundleWorkflows } from './bundle-workflows.mjs';

const built = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

/** From the sources, so that every installation of one commit has the same. */
async function engineHash() {
  const root = new URL('../', import.meta.url);
  const hash = createHash('sha256');
  for (const folder of ['domain', 'workflows', 'activities']) {
    const files = (await readdir(new URL(folder, root), { recursive: true })).filter((name) => name.endsWith('.ts'));
    for (const file of files.sort())
      hash.update((await readFile(new URL(`${folder}/${file}`, root), 'utf8')).replaceAll('\r', ''));
  }
  return hash.digest('hex').slice(0, 8);
}

const { version } = JSON.parse(await readFile(built('../package.json'), 'utf8'));
await writeFile(built('build.json'), JSON.stringify({ version, engine: await engineHash() }));

const { completionScripts } = await import('../dist/client/cli/completion-scripts.js');
await mkdir(built('completions'), { recursive: true });
for (const [shell, script] of Object.entries(await completionScripts()))
  await writeFile(built(`completions/wave.${shell}`), script);

await Promise.all([bundleWorkflows(built('workflow-bundle.js')), bundlePrograms()]);
await chmod(built('client/cli/main.js'), 0o755);
