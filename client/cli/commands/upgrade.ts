import { count } from '../../../domain/base/text.js';
import { upgrade } from '../../setup/upgrade.js';
import type { Outcome } from '../command.js';
import { currentProject } from '../terminal.js';

export async function run(): Promise<Outcome> {
  const result = await upgrade(await currentProject());
  const { from, to, report, findings } = result;
  const lines = [
    `This repository now runs on ${to}${from && from !== to ? `, after ${from}` : ''}. None of your files was changed.`,
    `The report has ${count(findings.length, 'point')} to look at: ${report}`,
  ];
  return { json: result, text: lines.join('\n') };
}
