import { waveSpine } from '../../read/status.js';
import type { Call, Outcome } from '../command.js';
import { currentProject } from '../terminal.js';

export async function run({ args: [name] }: Call): Promise<Outcome> {
  const { spines, status, markdown } = await waveSpine(await currentProject(), name);
  const views = spines.flatMap(({ rows }) => rows.map(({ record }) => record));
  const rows = status.rows.map((row, index) => {
    const { reports, reviews, rulings } = views[index] ?? {};
    return { ...row, reports, reviews, rulings };
  });
  const json = { ...status, rows, gates: spines.flatMap(({ plan }) => plan.gates), markdown };
  return { json, text: markdown.trimEnd() || `${status.name} has not started a wave yet.` };
}
