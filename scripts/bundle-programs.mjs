// Node spends most of a command's time finding and reading modules. So each program that Wave starts is replaced, in
// dist/, by a bundle of itself. The library stays as tsc wrote it.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { bundlePage } from './bundle-page.mjs';

/** Half of zod is its messages in other languages, which nothing here selects. */
export const zodInEnglish = {
  name: 'zod-in-english',
  setup({ onLoad }) {
    onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

/** Temporal describes its API in one huge object literal, which Node reads twice as fast in a JSON string. */
const temporalApiAsJson = {
  name: 'temporal-api-as-json',
  setup({ onLoad }) {
    onLoad({ filter: /@temporalio\/proto\/protos\/json-module\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(
        /(?<=\.addJSON\()\{.*\}(?=\);)/s,
        (api) => `JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(api)))})`,
      ),
    }));
  },
};

const COMMONJS_GLOBALS = `import { createRequire as requireAt } from 'node:module';
const require = requireAt(import.meta.url), __filename = import.meta.filename, __dirname = import.meta.dirname;`;

// Node 20 optimises a function so early that these programs spend more on compiling than they gain by it. Later
// versions wait longer by themselves, and do not know the flag.
const TUNING = `if (process.version.startsWith('v20.')) require('node:v8').setFlagsFromString('--interrupt-budget=1000000');`;

const shared = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  outbase: 'dist',
  outdir: 'dist',
  allowOverwrite: true,
  // Names stay, for stack traces and for the libraries that read them.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  metafile: true,
  plugins: [zodInEnglish, temporalApiAsJson],
  banner: { js: `${COMMONJS_GLOBALS}\n${TUNING}` },
  // Its CommonJS build hides its imports from a bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

async function licenceOf(folder) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, 'utf8'));
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = await Promise.all(files.map((file) => readFile(`${folder}/${file}`, 'utf8')));
  return [`== ${name} ${version} (${license})`, ...texts].join('\n\n');
}

async function writeLicences(bundles) {
  const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  await writeFile('dist/BUNDLED-LICENSES.txt', (await Promise.all([...folders].sort().map(licenceOf))).join('\n\n'));
}

export async function bundlePrograms() {
  const bundles = await Promise.all([
    bundlePage(),
    build({
      ...shared,
      entryPoints: ['dist/adapters/wrapper.js'],
      splitting: true,
      chunkNames: 'adapters/chunks/[name]-[hash]',
    }),
    build({
      ...shared,
      entryPoints: ['dist/client/cli/main.js'],
      splitting: true,
      chunkNames: 'client/cli/chunks/[name]-[hash]',
      external: ['@temporalio/worker', '@temporalio/activity'],
    }),
    build({
      ...shared,
      entryPoints: ['dist/worker/main.js', 'dist/worker/restart.js', 'dist/adapters/agents/bridge/main.js'],
      external: ['@temporalio/*'],
    }),
  ]);
  await writeLicences(bundles);
}
