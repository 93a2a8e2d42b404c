import { count } from '../../../domain/base/text.js';
import { changelog, renderReleases, upgrade } from '../../setup/upgrade.js';
import { defineCommand } from '../command.js';
import { flag } from '../flags.js';
import { currentProject } from '../terminal.js';

export const upgradeCommand = defineCommand({
  usage: 'upgrade',
  async run() {
    const result = await upgrade(await currentProject());
    const { from, to, report, findings } = result;
    const lines = [
      `This repository now runs on ${to}${from && from !== to ? `, after ${from}` : ''}. None of your files was changed.`,
      `The report has ${count(findings.length, 'point')} to look at: ${report}`,
    ];
    return { json: result, text: lines.join('\n') };
  },
});

export const changelogCommand = defineCommand({
  usage: 'changelog',
  flags: [flag('--since-installed', 'only those since this repository was set up or upgraded')],
  async run(_, { sinceInstalled }) {
    const releases = await changelog(sinceInstalled ? await currentProject() : undefined);
    return { json: { releases }, text: renderReleases(releases) || 'Nothing is new since this repository was set up.' };
  },
});
