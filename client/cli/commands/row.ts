import { agentName } from '../../../domain/agents/outcome.js';
import { blocks } from '../../../domain/base/markdown.js';
import { oneLine, printable } from '../../../domain/base/text.js';
import { type RowLog, readRowLog, rowDiff, transcriptsIn } from '../../read/logs.js';
import { showRow } from '../../read/row.js';
import { defineCommand } from '../command.js';
import { flag } from '../flags.js';
import { renderStory } from '../render/story.js';
import { namedRows, wordsOf } from '../rows.js';
import { interruptible, projectWithWaves, terminal } from '../terminal.js';

export const showCommand = defineCommand({
  usage: 'show [name] [row]',
  flags: [flag('--diff', 'with its diff')],
  async run(args, { diff }) {
    const project = await projectWithWaves();
    const { name, rows } = await namedRows(project, wordsOf(args), 'wave show [WAVE] ROW', 1);
    const story = await showRow(project, name, rows[0]);
    const patch = diff && story.branch ? (await rowDiff(project, story.wave, story.id)).patch : undefined;
    return { json: { ...story, patch }, text: blocks(patch?.trimEnd(), renderStory(story)) };
  },
});

export const diffCommand = defineCommand({
  usage: 'diff [name] [row]',
  async run(args) {
    const project = await projectWithWaves();
    const { name, rows } = await namedRows(project, wordsOf(args), 'wave diff [WAVE] ROW', 1);
    const diff = await rowDiff(project, name, rows[0]);
    return { json: diff, text: diff.patch.replace(/\n$/, '') };
  },
});

const headingOf = (part: RowLog[number]): string =>
  'role' in part
    ? `── ${part.role}, iteration ${part.iteration}, ${agentName(part.agent)} ──`
    : `── ${part.kind}: ${oneLine(part.command)} ──`;

export const logsCommand = defineCommand({
  usage: 'logs [name] [row]',
  flags: [flag('-f, --follow', 'keep printing')],
  async run(args, { follow, json }) {
    const project = await projectWithWaves();
    const { name, rows } = await namedRows(project, wordsOf(args), 'wave logs [WAVE] ROW', 1);
    // Lines are counted for each part, since a Reviewer's heading is there before the set-up of its checkout is over.
    const printed = new Map<string, number>();
    const newLines = (log: RowLog): string[] =>
      log.flatMap((part) => {
        const [key, lines] = [part.dir ?? `${'at' in part && part.at}`, [headingOf(part), ...part.lines]];
        const known = printed.get(key) ?? 0;
        printed.set(key, lines.length);
        return lines.slice(known);
      });
    const printNew = (log: RowLog): void => {
      for (const line of json ? [] : newLines(log)) terminal().stdout.write(`${printable(line)}\n`);
    };
    const log = await interruptible((signal) =>
      readRowLog(project, name, rows[0], { signal, follow: follow ? printNew : undefined }),
    );
    const text = log.length ? newLines(log).join('\n') : `No agent has run for ${rows[0]} yet.`;
    return { json: transcriptsIn(log), text };
  },
});
