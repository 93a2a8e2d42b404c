import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { LEADING } from '../../client/cli/catalog.js';
import { packageFile } from '../../worker/home/files.js';
import { shellBlocks } from '../support/typed.js';
import { HUMAN, PUBLIC } from '../support/waves.js';
import { createSandbox, createWaveBox } from './support/box.js';

const skill = readFileSync(packageFile('skills/wave/SKILL.md'), 'utf8');
const [CLAUDE, CODEX] = ['.claude/skills/wave/SKILL.md', '.agents/skills/wave/SKILL.md'];
const ASKS = { result: { outcome: 'needs-context', questions: [{ question: 'Up or down?', options: ['up'] }] } };

/** The arguments that a shell gives to `wave`. */
async function wordsOf(line: string) {
  const { stdout } = await execa('sh', ['-c', `wave() { printf '%s\\0' "$@"; }\n${line}`]);
  return stdout.split('\0').slice(0, -1);
}

/** Every path in the value, written as jq takes it. */
function pathsIn(value, path = ''): string[] {
  if (Array.isArray(value)) return [path, ...value.flatMap((item) => pathsIn(item, `${path}[]`))];
  if (typeof value !== 'object' || value === null) return [path];
  return [path, ...Object.entries(value).flatMap(([key, inner]) => pathsIn(inner, `${path}.${key}`))];
}

test('its front matter is within the limits of the Agent Skills format', () => {
  const { name, description, compatibility } = parse(skill.split(/^---$/m)[1]);
  expect(name).toBe('wave');
  expect(description).toMatch(/^.{1,1024}$/);
  expect(compatibility).toMatch(/^.{1,500}$/);
});

test('each command that it teaches runs, and prints each field that it names', async () => {
  const box = await createWaveBox({ W1: { lines: PUBLIC }, W2: { worker: [ASKS, {}] }, W3: { lines: HUMAN } });
  const sections = skill.split(/^## /m).filter((section) => shellBlocks(section).length > 0);
  expect(sections.map((section) => section.split('\n')[0])).toEqual(LEADING['Every day:']);
  for (const section of sections) {
    const printed: string[] = [];
    for (const line of shellBlocks(section).flatMap((block) => block.trim().split('\n'))) {
      const { stdout, exitCode } = await box.wave(...(await wordsOf(line)));
      expect([0, 3], `${line}\n${stdout}`).toContain(exitCode);
      printed.push(...pathsIn(JSON.parse(stdout)));
    }
    const named = [...section.matchAll(/`(\.[\w.[\]]+)`/g)].map(([, path]) => path);
    expect(named).not.toEqual([]);
    expect(named.filter((path) => !printed.includes(path))).toEqual([]);
    await box.settle('cart');
  }
  expect((await box.status('cart')).rows.map(({ state }) => state)).toEqual(['landed', 'landed', 'planned']);
});

test('a new project gets the skill with its configuration', async () => {
  const box = await createSandbox({ embedded: true });
  const { value } = await box.json('init', '--skill');
  expect(value.written).toContain('wave.config.json');
  expect(value.skill.written).toEqual([CLAUDE, CODEX]);
  expect([await box.read(CLAUDE), await box.read(CODEX)]).toEqual([skill, skill]);
});

test('a configured project gets the skill alone, from any folder, and an edited copy is kept', async () => {
  const box = await createSandbox({ embedded: true, config: {}, files: { 'src/a.js': '' } });
  await box.run(['init', '--skill'], { cwd: join(box.root, 'src') });
  expect(await box.git('status', '--porcelain', '--untracked-files=all')).toBe(`?? ${CODEX}\n?? ${CLAUDE}`);
  expect((await box.wave('init', '--skill')).stdout).toBe('The skill is installed, and up to date.');

  await box.write(CLAUDE, 'Mine');
  expect(await box.wave('init', '--skill')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`Kept your ${CLAUDE}, unchanged.`),
  });
  expect(await box.read(CLAUDE)).toBe('Mine');
});
