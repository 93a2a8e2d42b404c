import { UsageError, WaveError } from '../../domain/base/errors.js';
import { sentenceText } from '../../domain/sources/sentences.js';
import { isTaskFile, type SourceRef } from '../../domain/task/plan-row.js';
import { markdownSource, planSource } from './file-source.js';
import type { Source } from './source.js';
import { taskFileSource } from './task-files/source.js';
import { trackerSource } from './tracker-source.js';

const nothing = async (): Promise<void> => {};

/** For rows that keep the text that they started with, and whose source shows no state. */
const FIXED: Source = {
  preflight: nothing,
  readText: (row) => Promise.reject(new WaveError(`The text of row ${row} is not on this host.`)),
  mark: nothing,
  recordAnswer: nothing,
  rewriteCriterion: nothing,
  add: () =>
    Promise.reject(
      new UsageError(
        'This wave has no plan or tracker to add a task to. File it yourself, and give its id: filed:<id>',
      ),
    ),
  append: nothing,
  complete: nothing,
  completionEdits: async () => [],
  closePhrase: async () => null,
};

export function openSource(root: string, ref: SourceRef): Source {
  switch (ref.kind) {
    case 'plan':
      return isTaskFile(ref) ? taskFileSource(root, ref) : planSource(root, ref.path);
    case 'sentences':
      return { ...FIXED, readText: async (row) => sentenceText(ref.tasks[row] ?? '') };
    case 'wave-file':
    case 'room':
      return FIXED;
    case 'issues':
      return ref.store.kind === 'markdown' ? markdownSource(root, ref.store) : trackerSource(root, ref);
  }
}
