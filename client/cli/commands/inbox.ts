import { blocks } from '../../../domain/base/markdown.js';
import { oneLine } from '../../../domain/base/text.js';
import { type InboxItem, inbox } from '../../read/inbox.js';
import type { Outcome } from '../command.js';
import { indented } from '../render/columns.js';
import { currentProject } from '../terminal.js';

function describe({ wave, row, title, question, command }: InboxItem): string {
  const heading = `${[wave, row].filter(Boolean).join(' ')}: ${oneLine(title)}`;
  return [heading, indented(question), `  ${command}`, ...(row ? [`  wave show ${wave} ${row}`] : [])].join('\n');
}

export async function run(): Promise<Outcome> {
  const items = await inbox(await currentProject());
  return { json: items, text: blocks(...items.map(describe)) || 'Nothing needs you.' };
}
