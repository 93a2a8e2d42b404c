// A Reviewer obeys the anchor's instructions and settings. The Worker's edits to them are part of what it reviews.

import { lstatSync } from 'node:fs';
import { symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { attempt } from 'es-toolkit';
import pMap from 'p-map';
import { words } from '../../../domain/base/text.js';
import { ownAgentCommands } from '../../../domain/config/executors.js';
import { copyUntracked } from '../../git/copied-files.js';
import { runGit } from '../../git/git.js';
import { changedFiles } from '../../git/repository.js';
import type { TreeEntry } from '../../git/trees.js';
import { listTree, MODE } from '../../git/trees.js';
import { clearWay } from '../../system/untrusted-files.js';
import type { GitWorkspace } from '../place/place.js';
import type { Worktree } from '../place/record.js';

const NAMES = words(`
  AGENTS.md AGENTS.override.md .agents .mcp.json CLAUDE.md CLAUDE.local.md .claude .codex
  .opencode opencode.json opencode.jsonc GEMINI.md .gemini .geminiignore QWEN.md .qwen .qwenignore
  .cursor .cursorrules .cursorignore .kiro .goose .goosehints .gooseignore
`);
/** Copilot's, which count only in .github/. */
const IN_GITHUB = words(
  'copilot-instructions.md copilot instructions agents skills hooks extensions mcp.json lsp.json',
);
const AT_THE_TOP = [...NAMES, ...IN_GITHUB.map((name) => `.github/${name}`)];

interface Instruction {
  path: string;
  mode: string;
  text: string;
}

/** The instruction file or folder that a path is or lies in. */
function instructionOf(path: string): string | null {
  const parts = path.split('/');
  const at = parts.findIndex((part, index) => {
    const names = parts[index - 1]?.toLowerCase() === '.github' ? [...NAMES, ...IN_GITHUB] : NAMES;
    return names.some((name) => name.toLowerCase() === part.toLowerCase());
  });
  return at < 0 ? null : parts.slice(0, at + 1).join('/');
}

async function entriesAt(root: string, commit: string, paths: string[]): Promise<Instruction[]> {
  const entries = (await listTree(root, commit, paths, '-r')).filter(({ mode }) => mode !== MODE.submodule);
  async function read({ mode, id, path }: TreeEntry): Promise<Instruction> {
    return { mode, path, text: (await runGit(root, ['cat-file', 'blob', id])).stdout };
  }
  return pMap(entries, read, { concurrency: 2 });
}

/**
 * Puts the agents' instruction files in the probe as the anchor has them, with the files that they import, link to or
 * run. Returns those that the row changed. Git is not used in the probe, since the checks have run there.
 */
export async function restoreInstructions(
  { place: { root, scratch }, config }: GitWorkspace,
  probe: Worktree,
  anchor: string,
  head: string,
): Promise<string[]> {
  const changed = await changedFiles(root, anchor, head);
  const presentIn = (folder: string): string[] =>
    AT_THE_TOP.filter((name) => attempt(() => lstatSync(join(folder, name)))[1]);
  // The Worker had the scratch folder too, and an agent reads the instructions of each folder that it is given.
  for (const name of presentIn(scratch)) clearWay(scratch, name);
  const present = presentIn(probe.dir);
  const places = [...new Set([...present, ...changed.flatMap((path) => instructionOf(path) ?? [])])];
  const entries = places.length ? await entriesAt(root, anchor, places) : [];
  // Gemini CLI and Qwen Code take their model's address and system prompt from a project's .env.
  const loaded = [
    '.env',
    ...ownAgentCommands(config.executors)
      .flat()
      .map((word) => word.replace(/^\.\//, '')),
  ];
  const isUsed = (file: string): boolean =>
    loaded.includes(file) ||
    entries.some(({ path, mode, text }) => {
      const way = relative(dirname(path), file);
      if (mode === MODE.link) return `${file}/`.startsWith(`${join(dirname(path), text)}/`);
      return /\.(jsonc?|toml)$/.test(path)
        ? text.includes(file)
        : text.includes(`@${way}`) || text.includes(`@./${way}`);
    });
  const used = changed.filter((file) => !instructionOf(file) && isUsed(file));
  for (const place of [...places, ...used]) clearWay(probe.dir, place);
  for (const { path, mode, text } of [...entries, ...(used.length ? await entriesAt(root, anchor, used) : [])]) {
    clearWay(probe.dir, path);
    if (mode === MODE.link) await symlink(text, join(probe.dir, path));
    else await writeFile(join(probe.dir, path), text, { mode: mode === '100755' ? 0o755 : 0o644 });
  }
  const copies = probe.copied.filter(instructionOf).map((path) => `:(literal)${path}`);
  await copyUntracked(root, probe.dir, copies);
  return [...changed.filter(instructionOf), ...used].slice(0, 50);
}
