// Which folder may import which. docs/architecture.md says what each folder holds.
import { readdirSync } from 'node:fs';

/** The other layers that each layer may import. */
const LAYERS = {
  domain: [],
  workflows: ['domain'],
  adapters: ['domain'],
  history: ['domain', 'adapters'],
  activities: ['domain', 'adapters', 'history'],
  worker: ['domain', 'adapters', 'history', 'activities'],
  client: ['domain', 'adapters', 'history', 'worker'],
};

/** Within each list, a folder imports only those before it. */
const ORDER = {
  domain: [
    'base',
    'config',
    'task',
    'trial',
    'agents',
    'row',
    'wave',
    'sources',
    'lessons',
    'briefs',
    'series',
    'views',
  ],
  'domain/sources': ['common', 'markdown', 'plan-document', 'issue', 'task-files', 'wave-file'],
  workflows: ['common', 'row', 'landing', 'wave', 'series'],
  adapters: ['system', 'processes', 'git', 'hosted', 'project', 'worktrees', 'agents', 'sources'],
  'adapters/worktrees': ['place', 'packages', 'make', 'merge', 'commit', 'check'],
  history: ['events', 'formats', 'journals', 'archive', 'waves'],
  activities: ['common', 'replies', 'delivery', 'landing', 'row', 'wave', 'watch', 'series'],
  worker: ['home', 'sealing', 'server', 'service', 'run'],
  client: ['session', 'read', 'preflight', 'act', 'start', 'setup', 'page', 'web-ui', 'cli'],
};

/** Files directly in a layer are its entry points, and may import any of its folders. */
const MOST_LOOSE_FILES = 2;

for (const [parent, folders] of Object.entries(ORDER)) {
  const entries = readdirSync(new URL(parent, import.meta.url), { withFileTypes: true });
  const unlisted = entries.find((entry) => entry.isDirectory() && !folders.includes(entry.name));
  if (unlisted) throw new Error(`Give ${parent}/${unlisted.name}/ its place in ORDER, in .dependency-cruiser.mjs.`);
  if (entries.filter((entry) => entry.isFile() && /\.tsx?$/.test(entry.name)).length > MOST_LOOSE_FILES)
    throw new Error(`${parent}/ has more than ${MOST_LOOSE_FILES} files of its own. Move the new one into a folder.`);
}

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const under = (folders) => `^(${folders.join('|')})/`;

const layerRules = Object.entries(LAYERS).map(([layer, below]) =>
  forbid(
    `${layer}-imports-only-${below.join('-') || 'itself'}`,
    { path: under([layer]) },
    {
      path: under(Object.keys(LAYERS)),
      // A workflow knows the activities by their types alone.
      pathNot: [under([layer, ...below]), ...(layer === 'workflows' ? ['^activities/types\\.ts$'] : [])],
    },
  ),
);

const orderRules = Object.entries(ORDER).flatMap(([parent, folders]) =>
  folders.map((folder, index) =>
    forbid(
      `${parent}/${folder}-imports-only-the-folders-before-it`,
      { path: `^${parent}/${folder}/` },
      { path: `^${parent}/`, pathNot: under(folders.slice(0, index + 1).map((name) => `${parent}/${name}`)) },
    ),
  ),
);

export default {
  forbidden: [
    ...layerRules,
    ...orderRules,
    forbid('no-import-circle', {}, { circular: true }),
    forbid('no-unresolved-file', {}, { couldNotResolve: true, path: '^\\.' }),
    forbid('no-node-module-in-pure-code', { path: under(['domain', 'workflows']) }, { dependencyTypes: ['core'] }),
    forbid('no-io-in-domain', { path: '^domain/' }, { path: '(^|node_modules/)(@temporalio|execa|simple-git)' }),
    forbid(
      'a-row-knows-wave-files-and-war-rooms-only-by-its-recipe',
      { path: under(['domain/row', 'workflows/row']) },
      { path: ['/(wave-file|room|closure|series)/', '^domain/task/(part|stages|compile-recipe|claims)\\.ts$'] },
    ),
  ],
  options: {
    parser: 'swc',
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    // This parser reads no JSX, so biome.json looks for circles among the page's components.
    exclude: { path: '\\.tsx$' },
    skipAnalysisNotInRules: true,
  },
};
