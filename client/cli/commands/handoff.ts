import { blocks, fence } from '../../../domain/base/markdown.js';
import { count, listed, oneLine, printable } from '../../../domain/base/text.js';
import { waveStatus } from '../../read/status.js';
import { handoff, type Rehydration, rehydrate, startNextWave } from '../../start/series/handoff.js';
import { type CommandOutcome, defineCommand } from '../command.js';
import { BUDGET, flag, LAND, NAME_FLAGS, RUN_FLAGS, YES } from '../flags.js';
import { hints } from '../render/columns.js';
import { followStarted, startConfirmed } from '../starting.js';
import { confirm, currentProject, progress, terminal } from '../terminal.js';

export const handoffCommand = defineCommand({
  usage: 'handoff [name]',
  async run([name]) {
    const project = await currentProject();
    const made = await handoff(project, name);
    const { wave, branch, commit, changed, stories } = made;
    const lead = `Wave ${wave} ${changed ? 'is' : 'was already'} handed off, as ${commit.slice(0, 10)} on ${branch}.`;
    if (stories.length === 0) {
      const open = (await waveStatus(project, wave)).rows.filter(({ state }) => state === 'pr-created').length;
      const text = open
        ? blocks(`${lead} No task is left, and ${count(open, 'PR')} to land.`, hints([`wave land ${wave}`]))
        : `${lead} Nothing is left.`;
      return { json: made, text };
    }
    const text = blocks(`${lead} The next wave has ${listed(stories.map(({ id }) => id))}.`, hints(['wave reset']));
    return { json: made, text };
  },
});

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

/** The list of the context's files, and with `print` their contents. */
function contextOutcome(found: Rehydration, print = false): CommandOutcome & { json: object } {
  const files = found.files.map(({ path, text }) => ({ path, missing: text === null, ...(print && { text }) }));
  const contents = found.files.flatMap(({ path, text }) =>
    print && text !== null ? blocks(`## ${oneLine(path)}`, fence(text)) : [],
  );
  const json = { complete: found.complete, stories: found.manifest.stories, count: files.length, files };
  return { json, text: blocks(listing(found), ...contents) };
}

export const rehydrateCommand = defineCommand({
  usage: 'rehydrate',
  flags: [flag('--print', "write the files' contents"), YES],
  async run(_, { print, yes, json }) {
    const found = await rehydrate(await currentProject());
    const context = contextOutcome(found, print);
    if (print || found.complete) return context;
    // The list is the result, and must stand above the question.
    terminal()[json ? 'stderr' : 'stdout'].write(`${printable(listing(found))}\n`);
    const confirmed = yes || (await confirm('Is this the context for the next wave?'));
    return {
      json: { ...context.json, confirmed },
      text: confirmed ? `\n${hints(['wave reset'])}` : '',
      exitCode: confirmed ? 0 : 2,
    };
  },
});

export const resetCommand = defineCommand({
  usage: 'reset',
  flags: [...NAME_FLAGS, ...RUN_FLAGS, BUDGET, LAND],
  async run(_, { yes, detach, json, ...flags }) {
    const project = await currentProject();
    const found = await rehydrate(project);
    if (found.complete) return contextOutcome(found);
    progress(`${listing(found)}\n`);
    const started = await startConfirmed({ yes }, (hooks) => startNextWave(project, found, { ...flags, ...hooks }));
    return followStarted(project, started, { detach });
  },
});
