import { agentName } from '../../../domain/agents/outcome.js';
import { oneLine, printable } from '../../../domain/base/text.js';
import { rowLogs, type Transcript } from '../../read/logs.js';
import type { Call, Outcome } from '../command.js';
import { namedRows } from '../rows.js';
import { currentProject, interruptible, terminal } from '../terminal.js';

function linesOf(transcripts: Transcript[]): string[] {
  return transcripts.flatMap(({ role, iteration, agent, lines, checks }) => [
    `── ${role}, iteration ${iteration}, ${agentName(agent)} ──`,
    ...lines,
    ...checks.flatMap(({ command, lines: output }) => [`── check: ${oneLine(command)} ──`, ...output]),
  ]);
}

export async function run({ args, options }: Call<{ follow?: boolean }>): Promise<Outcome> {
  const project = await currentProject();
  const {
    name,
    rows: [row],
  } = await namedRows(project, args, 'wave logs [WAVE] ROW', 1);
  let printed = 0;
  const printNew = (transcripts: Transcript[]): void => {
    const lines = options.json ? [] : linesOf(transcripts);
    for (const line of lines.slice(printed)) terminal().stdout.write(`${printable(line)}\n`);
    printed = lines.length;
  };
  const transcripts = await interruptible((signal) =>
    rowLogs(project, name, row, { signal, follow: options.follow ? printNew : undefined }),
  );
  const text = transcripts.length ? linesOf(transcripts).slice(printed).join('\n') : `No agent has run for ${row} yet.`;
  return { json: transcripts, text };
}
