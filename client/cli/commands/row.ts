import { agentName } from '../../../domain/agents/outcome.js';
import { blocks } from '../../../domain/base/markdown.js';
import { oneLine, printable } from '../../../domain/base/text.js';
import { rowDiff, rowLogs, type Transcript } from '../../read/logs.js';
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

function linesOf(transcripts: Transcript[]): string[] {
  return transcripts.flatMap(({ role, iteration, agent, lines, checks }) => [
    `── ${role}, iteration ${iteration}, ${agentName(agent)} ──`,
    ...lines,
    ...checks.flatMap(({ command, lines: output }) => [`── check: ${oneLine(command)} ──`, ...output]),
  ]);
}

export const logsCommand = defineCommand({
  usage: 'logs [name] [row]',
  flags: [flag('-f, --follow', 'keep printing')],
  async run(args, { follow, json }) {
    const project = await projectWithWaves();
    const { name, rows } = await namedRows(project, wordsOf(args), 'wave logs [WAVE] ROW', 1);
    let printed = 0;
    const printNew = (transcripts: Transcript[]): void => {
      const lines = json ? [] : linesOf(transcripts);
      for (const line of lines.slice(printed)) terminal().stdout.write(`${printable(line)}\n`);
      printed = lines.length;
    };
    const transcripts = await interruptible((signal) =>
      rowLogs(project, name, rows[0], { signal, follow: follow ? printNew : undefined }),
    );
    const text = transcripts.length
      ? linesOf(transcripts).slice(printed).join('\n')
      : `No agent has run for ${rows[0]} yet.`;
    return { json: transcripts, text };
  },
});
