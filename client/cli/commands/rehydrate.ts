import { blocks, fence } from '../../../domain/base/markdown.js';
import { oneLine, printable } from '../../../domain/base/text.js';
import { type Rehydration, rehydrate, startNextWave } from '../../start/series/handoff.js';
import type { StartOptions } from '../../start/wave.js';
import type { Call, Outcome } from '../command.js';
import { hints } from '../render/columns.js';
import { followStarted, stated } from '../starting.js';
import { confirm, currentProject, progress, terminal } from '../terminal.js';

type Flags = Pick<StartOptions, 'name' | 'executor' | 'model' | 'budgetUsd' | 'land'> & {
  print?: boolean;
  yes?: boolean;
  detach?: boolean;
};

function listing({ files, complete }: Rehydration): string {
  return [
    ...files.map(({ path }) => `  ${oneLine(path)}`),
    `INJECTED_FILE_COUNT=${files.length}`,
    ...files.flatMap(({ path, text }) =>
      text === null ? `WARNING: ${oneLine(path)} is listed, but git has no such file.` : [],
    ),
    ...(complete ? ['Epic complete — no next-wave stories'] : []),
  ].join('\n');
}

/** Serves `rehydrate`, and `reset`, which goes on to start the next wave. */
export async function run({ command, options: { print, yes, detach, json, ...flags } }: Call<Flags>): Promise<Outcome> {
  const project = await currentProject();
  const found = await rehydrate(project);
  const { complete, manifest } = found;
  const files = found.files.map(({ path, text }) => ({ path, missing: text === null, ...(print && { text }) }));
  const summary = { complete, stories: manifest.stories, count: files.length, files };
  if (print || complete) {
    const contents = found.files.flatMap(({ path, text }) =>
      print && text !== null ? blocks(`## ${oneLine(path)}`, fence(text)) : [],
    );
    return { json: summary, text: blocks(listing(found), ...contents) };
  }
  if (command === 'reset') {
    progress(`${listing(found)}\n`);
    const started = await stated({ yes }, (hooks) => startNextWave(project, found, { ...flags, ...hooks }));
    return followStarted(project, started, detach);
  }
  // The list is the result, and must stand above the question.
  terminal()[json ? 'stderr' : 'stdout'].write(`${printable(listing(found))}\n`);
  const confirmed = yes || (await confirm('Is this the context for the next wave?'));
  return {
    json: { ...summary, confirmed },
    text: confirmed ? `\n${hints(['wave reset'])}` : '',
    exitCode: confirmed ? 0 : 2,
  };
}
