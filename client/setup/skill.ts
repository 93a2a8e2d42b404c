import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findRoot } from '../../adapters/project/project.js';
import { packageFile } from '../../worker/home/files.js';
import { writeNewFiles } from '../session/new-files.js';

/** Claude Code reads the first, and Codex the second. Both are copies, since not every checkout can hold a link. */
const PLACES = ['.claude/skills/wave/SKILL.md', '.agents/skills/wave/SKILL.md'];

export interface InstalledSkill {
  root: string;
  written: string[];
  /** Copies that were there already, and are unchanged. */
  kept: string[];
  /** The kept copies that are not this version's text: edited, or from another version. */
  differing: string[];
}

/** Puts the Agent Skill where the user's own coding agent finds it. No file is overwritten. */
export async function installSkill(dir?: string): Promise<InstalledSkill> {
  const root = await findRoot(dir);
  const text = await readFile(packageFile('skills/wave/SKILL.md'), 'utf8');
  const { written, kept } = await writeNewFiles(root, Object.fromEntries(PLACES.map((path) => [path, text])));
  const found = await Promise.all(kept.map((path) => readFile(join(root, path), 'utf8').catch(() => '')));
  return { root, written, kept, differing: kept.filter((_, index) => found[index]?.replaceAll('\r', '') !== text) };
}
