import type { Project } from '../../../adapters/project/project.js';
import { blocks } from '../../../domain/base/markdown.js';
import { oneLine } from '../../../domain/base/text.js';
import { shownWaves } from '../../../domain/series/state.js';
import { headline } from '../../../domain/views/wording.js';
import { openWaveNames } from '../../../history/waves/registry.js';
import { type InboxItem, inbox } from '../../read/inbox.js';
import { openSeries } from '../../read/series.js';
import { listWaves, waitForWave, waveSpine, waveStatus } from '../../read/status.js';
import { withServer } from '../../session/service.js';
import { defineCommand } from '../command.js';
import { amountFlag, WATCH } from '../flags.js';
import { displayed, watchedStatus } from '../live.js';
import { settledOutcome, statusOutcome } from '../outcomes.js';
import { aligned, indented } from '../render/columns.js';
import { renderStatus } from '../render/status.js';
import { progress, projectWithWaves } from '../terminal.js';

/** The open series and waves, without the waves that belong to a series. */
const openNames = (project: Project): Promise<string[]> =>
  withServer(project, async (client) => {
    const [waves, series] = await Promise.all([openWaveNames(client, project), openSeries(client, project)]);
    const parts = series.flatMap(shownWaves);
    return [...series.map(({ identity }) => identity.name), ...waves.filter((wave) => !parts.includes(wave))];
  });

export const statusCommand = defineCommand({
  usage: 'status [name]',
  flags: [WATCH],
  async run([name], { watch }) {
    const project = await projectWithWaves();
    const open = name || watch ? [] : await openNames(project);
    if (open.length > 1) {
      const waves = await Promise.all(open.map((each) => waveStatus(project, each)));
      return { json: { waves }, text: waves.map(renderStatus).join('\n\n\n') };
    }
    return statusOutcome(await watchedStatus(project, name, watch));
  },
});

export const listCommand = defineCommand({
  usage: 'list',
  async run() {
    const waves = await listWaves(await projectWithWaves());
    const lines = aligned(waves.map((wave) => [wave.name, wave.fault ?? headline(wave)]));
    return { json: waves, text: lines.join('\n') || 'No wave yet. Start one with: wave start PLAN.md' };
  },
});

function describeItem({ wave, row, title, question, command }: InboxItem): string {
  const heading = `${[wave, row].filter(Boolean).join(' ')}: ${oneLine(title)}`;
  return [heading, indented(question), `  ${command}`, ...(row ? [`  wave show ${wave} ${row}`] : [])].join('\n');
}

export const inboxCommand = defineCommand({
  usage: 'inbox',
  async run() {
    const items = await inbox(await projectWithWaves());
    return { json: items, text: blocks(...items.map(describeItem)) || 'Nothing needs you.' };
  },
});

/** A timer cannot be set further ahead. */
const LONGEST_WAIT = 2 ** 31 - 1;

export const waitCommand = defineCommand({
  usage: 'wait [name]',
  flags: [amountFlag('--timeout <seconds>', 'then exit 4')],
  async run([name], { timeout }) {
    const project = await projectWithWaves();
    const deadline = timeout ? [AbortSignal.timeout(Math.min(Math.ceil(timeout * 1000), LONGEST_WAIT))] : [];
    const ended = await displayed(({ onStatus, signal }) =>
      waitForWave(project, name, { onStatus, progress, signal: AbortSignal.any([signal, ...deadline]) }),
    );
    // Reading the deadline here also keeps it from being collected: `any` holds its sources weakly.
    if (deadline[0]?.aborted && !ended.status.settled) progress(`It has not settled after ${timeout} s, and goes on.`);
    return settledOutcome(ended);
  },
});

export const spineCommand = defineCommand({
  usage: 'spine [name]',
  async run([name]) {
    const { spines, status, markdown } = await waveSpine(await projectWithWaves(), name);
    const views = spines.flatMap(({ rows }) => rows.map(({ record }) => record));
    const rows = status.rows.map((row, index) => {
      const { reports, reviews, rulings } = views[index] ?? {};
      return { ...row, reports, reviews, rulings };
    });
    const json = { ...status, rows, gates: spines.flatMap(({ plan }) => plan.gates), markdown };
    return { json, text: markdown.trimEnd() || `${status.name} has not started a wave yet.` };
  },
});
