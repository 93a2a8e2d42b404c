import { expect, test } from 'vitest';
import { Config } from '../../domain/config/config.js';
import { recipeOf } from '../../domain/task/compile-recipe.js';
import { currentSettings } from '../../domain/wave/view.js';
import { foldHistories } from '../../history/journals/histories.js';
import { journalOf } from '../../history/journals/journal.js';
import { runsIn, wavesIn } from './fold.js';
import { loadRecording, recordedNames } from './recording.js';

const RECORDINGS = [1, 2].flatMap((format) => recordedNames(format).map((name): [number, string] => [format, name]));

/** What a wave of 0.1.0 or 0.2.0 had with no key set. */
const WITH_NO_KEY = {
  proveTests: false,
  replies: false,
  ciSettleSeconds: 0,
  reuse: false,
  sandbox: false,
  batch: 1,
  ownsFiles: true,
  approval: 'before-delivery',
  protectedChanges: 'disclose',
};
const INTEGRATED = { batch: undefined, ownsFiles: false };

/** What the configuration of each scenario chose. */
const CHOSEN = {
  ...Object.fromEntries(
    ['adapting', 'checking-train', 'mid-batch', 'watch', 'added'].map((name) => [name, INTEGRATED]),
  ),
  'before-landing': { ...INTEGRATED, proveTests: true, approval: 'before-landing', protectedChanges: 'stop' },
  pooled: { reuse: true },
  sandbox: { sandbox: true },
};

const keysOf = ({ review, host, worktree, sandbox, verify }: Config) => ({
  proveTests: review.proveTests,
  replies: host.replies,
  ciSettleSeconds: host.ciSettleSeconds,
  reuse: worktree.reuse,
  sandbox: sandbox?.enabled,
  batch: verify.batch,
});

/** Every configuration in a journal, wherever it lies. */
function configsIn(value: unknown): Config[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    key === 'config' && inner?.executors ? inner : configsIn(inner),
  );
}

function pathsIn(value: unknown, path = ''): string[] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [path];
  return [path, ...Object.entries(value).flatMap(([key, inner]) => pathsIn(inner, `${path}.${key}`))];
}

test.each(RECORDINGS)('no wave of format %i in %s takes on a later default', (format, name) => {
  const runs = runsIn(loadRecording(format, name));
  const terms = { ...WITH_NO_KEY, ...CHOSEN[name] };
  for (const { settings, view, rows } of wavesIn(runs).map(foldHistories)) {
    const { config } = currentSettings(settings, view);
    for (const { spec } of rows) {
      const { ownsFiles, approval, protectedChanges } = recipeOf(spec);
      expect({ ...keysOf(config), ownsFiles, approval, protectedChanges }, spec.id).toEqual(terms);
    }
  }
});

// A stored configuration is never parsed again, so only a migration can give it a key that came later.
test.each(RECORDINGS)('each configuration of format %i in %s has every key that has a default', (format, name) => {
  const journals = [...runsIn(loadRecording(format, name)).values()].map(journalOf);
  const configs = configsIn(journals.filter(({ type }) => type !== 'row' && type !== 'queue'));
  configs.push(...configsIn(journals.map(({ entries, unhandled }) => [entries, unhandled])));
  const lacking = configs.flatMap((config) =>
    pathsIn(Config.parse({})).filter((path) => !pathsIn(config).includes(path)),
  );
  expect([configs.length > 0, [...new Set(lacking)]]).toEqual([true, []]);
});

test('each `tell` of format 2 keeps the effect that it had', () => {
  const rows = [...runsIn(loadRecording(2, 'told'))].filter(([id]) => /^w\/[a-z-]+$/.test(id));
  const effects = rows.map(([id, events]) => [id, journalOf(events).entries.flatMap(({ telling }) => telling ?? [])]);
  const names = ['answer', 'retry', 'rework', 'interrupt', 'send-back', 'keep'];
  expect(Object.fromEntries(effects)).toEqual(Object.fromEntries(names.map((name) => [`w/${name}`, [name]])));
});
