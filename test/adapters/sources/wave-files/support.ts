import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inject } from 'vitest';
import { planWaveFile, waveFileSource } from '../../../../adapters/sources/wave-files/read.js';
import { ConfigFile } from '../../../../domain/sources/config-file.js';
import { makeScratch } from '../../../support/scratch.js';

export const FILE = 'docs/plans/waves/wave-3.md';

/** An agent's section. Each of `sections` is a list of bullets. */
export function agent(id: string, sections: Record<string, string[]> = {}, owns = [`${id}.txt`]) {
  const bullets = (items: string[]) => items.map((item) => `- ${item}`).join('\n');
  const parts = Object.entries(sections).map(([name, items]) => `### ${name}\n\n${bullets(items)}\n\n`);
  const ownership = owns.length > 0 ? `\n\nFile ownership (only these):\n${bullets(owns)}` : '';
  return `## Agent ${id}: Task ${id}\n\n${parts.join('')}### Prompt\n\n\`\`\`text\nDo ${id}.${ownership}\n\`\`\`\n\n`;
}

export const rolePrompt = (text: string) =>
  `# Role\n\n\`\`\`\nNot this.\n\`\`\`\n\n## Standing prompt\n\n\`\`\`text\n${text}\n\`\`\`\n`;

/** Reads a wave file in a folder of its own. Objects among `files` are written as JSON. */
export async function readWave(text: string, { config = {}, files = {}, path = FILE, ...options } = {}) {
  const root = makeScratch(inject('scratch'));
  for (const [name, content] of Object.entries({ ...files, [path]: text })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const project = { root, name: 'test', config: ConfigFile.parse(config), warnings: [] };
  const source = await waveFileSource(project, path, undefined);
  if (!source) throw new Error('That is no wave file.');
  const plan = await planWaveFile(project, source, { inventory: null, claims: [], ...options });
  return { project, plan, rows: Object.fromEntries(plan.rows.map((row) => [row.id, row])) };
}

/** Each fault as "line: cause". */
export async function faultsOf(...args: Parameters<typeof readWave>) {
  const problems = await readWave(...args).then(
    ({ plan }) => plan.failures,
    (error) => error.problems ?? Promise.reject(error),
  );
  return problems.map(({ line, cause }) => `${line}: ${cause}`);
}
