import type { Project } from '../../../adapters/project/project.js';
import { rowName } from '../../../domain/base/ids.js';
import { blocks, bullets } from '../../../domain/base/markdown.js';
import { clip, oneLine, printable } from '../../../domain/base/text.js';
import { openDisclosures } from '../../../domain/row/disclosures.js';
import { LESSONS_FILE } from '../../../domain/task/ownership.js';
import { ARCHIVE } from '../../../domain/views/documents/paths.js';
import { clean, closeWaves, type Leftover } from '../../act/close.js';
import { dispose } from '../../act/dispose.js';
import { waveStatus } from '../../read/status.js';
import { defineCommand } from '../command.js';
import { flag } from '../flags.js';
import { currentProject, isInteractive, progress, projectWithWaves, terminal } from '../terminal.js';

const CHOICES = [
  { value: 'one', label: 'Fine' },
  { value: 'all', label: 'Fine, and so are the rest' },
  { value: 'stop', label: 'Not now' },
];

async function settleOpen(project: Project, name: string | undefined): Promise<void> {
  const status = await waveStatus(project, name);
  const open = status.finished ? openDisclosures(status) : [];
  if (!open.length) return;
  const { select } = await import('@clack/prompts');
  progress(`To settle first:\n${bullets(open.map(({ row, text }) => `${rowName(row)}: ${text}`))}`);
  for (const { ref, row, text } of open) {
    const choice = await select({
      message: printable(`${rowName(row)}: ${clip(oneLine(text), 200)}`),
      options: CHOICES,
      output: terminal().stderr,
    });
    if (choice !== 'one' && choice !== 'all') return;
    await dispose(project, status.name, choice === 'all' ? null : ref, 'resolved-in-slice');
    if (choice === 'all') return;
  }
}

export const closeCommand = defineCommand({
  usage: 'close [name]',
  async run([name], { json }) {
    const project = await projectWithWaves();
    if (isInteractive() && !json) await settleOpen(project, name);
    const { wave, saved, learnt } = await closeWaves(project, name);
    const archive = `${ARCHIVE}/${wave}`;
    const status = await waveStatus(project, wave);
    const text = blocks(
      `Wave ${wave} is closed. Its record is ${archive}.md`,
      learnt.length > 0 && `Later waves get what it has learnt, from ${LESSONS_FILE}:\n${bullets(learnt)}`,
      saved.length > 0 && `Commits and edits that did not land as they were are saved on:\n${bullets(saved)}`,
    );
    return { json: { ...status, archive, saved, learnt }, text };
  },
});

export const cleanCommand = defineCommand({
  usage: 'clean',
  flags: [flag('--dry-run', 'only list them')],
  async run(_, { dryRun }) {
    const leftovers = await clean(await currentProject(), { dryRun });
    const describe = ({ name, kept, saved }: Leftover): string =>
      kept
        ? `Kept ${name}: ${kept}`
        : `${dryRun ? 'Would remove' : 'Removed'} ${name}${saved ? `, saving its changes to ${saved}` : ''}`;
    const json = {
      removed: leftovers.filter(({ kept }) => !kept),
      kept: leftovers.filter(({ kept }) => kept),
      dryRun: dryRun === true,
    };
    return { json, text: [...json.removed, ...json.kept].map(describe).join('\n') || 'Nothing is left over.' };
  },
});
