// A source is where a wave's rows come from: a plan document, a task file, a folder of Markdown issues, a hosted
// tracker, sentences on the command line or a wave file. Before a wave starts, plan-wave.ts chooses the source and
// reads it into a plan. While the wave runs, each row reaches its source through the `Source` that is opened here, to
// read its text again and to show its state. The formats themselves are parsed in domain/sources/.

import { WaveError } from '../../domain/base/errors.js';
import { sentenceText } from '../../domain/sources/sentences.js';
import { isTaskFile, type SourceRef } from '../../domain/task/plan-row.js';
import { markdownSource, planSource } from './file-source.js';
import { READ_ONLY, type Source } from './source.js';
import { taskFileSource } from './task-files/source.js';
import { trackerSource } from './tracker-source.js';

export function openSource(root: string, ref: SourceRef): Source {
  switch (ref.kind) {
    case 'plan':
      return isTaskFile(ref) ? taskFileSource(root, ref) : planSource(root, ref.path);
    case 'sentences':
      return { ...READ_ONLY, readText: async (row) => sentenceText(ref.tasks[row] ?? '') };
    case 'wave-file':
    case 'room':
      // Such a row keeps the text that it started with, which row-texts.ts has saved.
      return {
        ...READ_ONLY,
        readText: (row) => Promise.reject(new WaveError(`The text of row ${row} is not on this host.`)),
      };
    case 'issues':
      return ref.store.kind === 'markdown' ? markdownSource(root, ref.store) : trackerSource(root, ref);
  }
}
