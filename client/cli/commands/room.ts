import { UsageError } from '../../../domain/base/errors.js';
import { blocks } from '../../../domain/base/markdown.js';
import { listed } from '../../../domain/base/text.js';
import { roomFolder } from '../../../domain/series/room/input.js';
import { pivotRoom, type RoomOptions, runRoom } from '../../start/series/room.js';
import { initRoom } from '../../start/series/room-files.js';
import { listOf, required, subcommand } from '../choices.js';
import type { Call, Outcome } from '../command.js';
import { sentOutcome } from '../outcomes.js';
import { hints } from '../render/columns.js';
import { followStarted, stated } from '../starting.js';
import { currentProject } from '../terminal.js';

type Flags = RoomOptions & { size?: string; voids?: string; yes?: boolean; detach?: boolean };

export async function run({ args: [word, name = '', text], options }: Call<Flags>): Promise<Outcome> {
  const action = subcommand('room', word, ['init', 'run', 'pivot']);
  const brief = `${roomFolder(name)}/BRIEF.md`;
  if (action !== 'pivot' && (text ?? options.voids) !== undefined)
    throw new UsageError(`Only \`wave room pivot\` takes a text or --voids. What you want goes in ${brief}.`);
  if (action !== 'init' && options.size !== undefined)
    throw new UsageError(`Only \`wave room init\` takes --size. The roles are in ${roomFolder(name)}/room.json.`);

  const project = await currentProject();
  if (action === 'init') {
    const [written, folder] = [await initRoom(project, name, options.size), roomFolder(name)];
    const lead = written.length ? `Wrote ${listed(written)}.` : `${folder} is there already, and is unchanged.`;
    return { json: { folder, written }, text: blocks(lead, hints([`fill in ${brief}`, `wave room run ${name}`])) };
  }
  if (action === 'pivot') {
    const sent = await pivotRoom(project, name, {
      text: required(text, 'room pivot', 'the text of the pivot'),
      voids: listOf(options.voids?.toUpperCase()),
    });
    return sentOutcome(sent, `${sent.room} takes the pivot at its next gate between waves.`, `wave wait ${sent.room}`);
  }
  const started = await stated(options, (hooks) => runRoom(project, name, { ...options, ...hooks }));
  return followStarted(project, started, options.detach);
}
