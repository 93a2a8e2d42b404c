import { UsageError } from '../../../domain/base/errors.js';
import { blocks } from '../../../domain/base/markdown.js';
import { listed } from '../../../domain/base/text.js';
import { roomFolder } from '../../../domain/series/room/input.js';
import { pivotRoom, runRoom } from '../../start/series/room.js';
import { initRoom } from '../../start/series/room-files.js';
import { defineCommand } from '../command.js';
import { BUDGET, flag, listFlag, RUN_FLAGS, required, subcommand } from '../flags.js';
import { sentOutcome } from '../outcomes.js';
import { hints } from '../render/columns.js';
import { followStarted, startConfirmed } from '../starting.js';
import { currentProject } from '../terminal.js';

export const roomCommand = defineCommand({
  usage: 'room <init|run|pivot> <name> [text]',
  flags: [
    flag('--size <size>', 'init: quick, standard or full'),
    ...RUN_FLAGS,
    BUDGET,
    listFlag('--voids <list>', 'pivot: the decisions that it voids'),
  ],
  async run([word, name, text], flags) {
    const action = subcommand('room', word, ['init', 'run', 'pivot']);
    const brief = `${roomFolder(name)}/BRIEF.md`;
    if (action !== 'pivot' && (text ?? flags.voids) !== undefined)
      throw new UsageError(`Only \`wave room pivot\` takes a text or --voids. What you want goes in ${brief}.`);
    if (action !== 'init' && flags.size !== undefined)
      throw new UsageError(`Only \`wave room init\` takes --size. The roles are in ${roomFolder(name)}/room.json.`);

    const project = await currentProject();
    if (action === 'init') {
      const [written, folder] = [await initRoom(project, name, flags.size), roomFolder(name)];
      const lead = written.length ? `Wrote ${listed(written)}.` : `${folder} is there already, and is unchanged.`;
      return { json: { folder, written }, text: blocks(lead, hints([`fill in ${brief}`, `wave room run ${name}`])) };
    }
    if (action === 'pivot') {
      const sent = await pivotRoom(project, name, {
        text: required(text, 'room pivot', 'the text of the pivot'),
        voids: flags.voids?.map((id) => id.toUpperCase()),
      });
      return sentOutcome(
        sent,
        `${sent.room} takes the pivot at its next gate between waves.`,
        `wave wait ${sent.room}`,
      );
    }
    const started = await startConfirmed(flags, (hooks) => runRoom(project, name, { ...flags, ...hooks }));
    return followStarted(project, started, flags);
  },
});
