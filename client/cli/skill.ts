import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { blocks } from '../../domain/base/markdown.js';
import { listed } from '../../domain/base/text.js';
import { CONFIG_FILE } from '../../domain/config/file.js';
import { type InstalledSkill, installSkill } from '../setup/skill.js';
import type { Outcome } from './command.js';

function renderSkill({ root, written, differing }: InstalledSkill): string {
  return blocks(
    written.length > 0 && `Wrote ${listed(written)} in ${root}. Your coding agent can now run Wave for you.`,
    differing.length > 0 &&
      `Kept your ${listed(differing)}, unchanged. To take this version's text, delete and run again: wave init --skill`,
    written.length + differing.length === 0 && 'The skill is installed, and up to date.',
  );
}

/** `wave init --skill`. With no other flag, a project that is configured gets the skill and no sample plan. */
export async function initWithSkill(flags: object, init: () => Promise<Outcome>): Promise<Outcome> {
  const skill = await installSkill();
  const asksForMore = Object.entries(flags).some(([flag, value]) => value && flag !== 'skill' && flag !== 'json');
  if (!asksForMore && existsSync(join(skill.root, CONFIG_FILE))) return { json: { skill }, text: renderSkill(skill) };
  const outcome = await init();
  return { ...outcome, json: { ...(outcome.json as object), skill }, text: blocks(renderSkill(skill), outcome.text) };
}
