import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { runGit } from '../../adapters/git/git.js';
import { PLAIN_DIFF } from '../../adapters/git/repository.js';
import { isFileBelow, writeBelow } from '../../adapters/system/untrusted-files.js';
import { gitIn, type WorktreeGit } from '../../adapters/worktrees/make/worktree-git.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import type { Worktree } from '../../adapters/worktrees/place/record.js';
import { matchesFile } from '../../domain/base/files.js';
import type { Merged } from '../../domain/briefs/roles.js';
import { planFaults } from '../../domain/sources/plan-document/draft-faults.js';
import { someFiles } from '../../domain/task/evidence.js';
import type { Part } from '../../domain/task/part.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import { STAGES, stageOf } from '../../domain/task/stages.js';
import { isConfined, type PartInspection } from '../../domain/wave/closure/duties.js';
import type { Spine } from '../../domain/wave/spine.js';

const readIfThere = async (dir: string, name: string): Promise<string> =>
  isFileBelow(dir, join(dir, name)) ? new TextDecoder().decode(await readFile(join(dir, name))) : '';

async function matrixFaults(worktree: string, { matrix }: Part): Promise<string[]> {
  if (!matrix) return [];
  try {
    const { components } = JSON.parse(await readIfThere(worktree, matrix.path));
    return matrix.promotions
      .filter(({ component, level }) => components[component]?.currentLevel !== level)
      .map(({ component, level }) => `In ${matrix.path}, the currentLevel of ${component} is not ${level}.`);
  } catch {
    return [`${matrix.path} is no longer a component matrix in JSON.`];
  }
}

/**
 * Whether the agent wrote to an ignored path that the row owns, such as a status file. Git shows no change for those.
 * What is ignored further down, in a folder of sources, is the output of builds and tests.
 */
async function wroteIgnoredFile(here: WorktreeGit, { files }: RowSpec, { copied }: Worktree): Promise<boolean> {
  const input = files.map((file) => `./${file}\0`).join('');
  const owned = await here.paths(['check-ignore', '--no-index', '-z', '--stdin'], { input, expect: [1, 128] });
  if (owned.length === 0) return false;
  const written = await here.paths(['ls-files', '--others', '--ignored', '--exclude-standard', '-z', '--', ...owned]);
  return written.some((path) => !copied.includes(path) && !path.includes('node_modules/'));
}

/** Checks the files of a wave file's or war room's row against what its role owes. */
export async function inspectPart(
  workspace: Workspace,
  { spec, record, changed, outside }: { spec: RowSpec; record: Worktree; changed: string[]; outside: string[] },
): Promise<Pick<PartInspection, 'shortfalls' | 'matrixFaults' | 'ignoredWork'>> {
  const [{ part }, { config }, { dir: worktree }] = [spec, workspace, record];
  if (!part) return {};
  const touchedOwn = changed.some((file) => matchesFile(spec.files, file));
  const ignoredWork =
    part.role === 'implementer' && !touchedOwn && (await wroteIgnoredFile(gitIn(workspace, record), spec, record));
  const missing = (part.deliverables ?? []).filter((path) => !existsSync(join(worktree, path)));
  const shortfalls = [
    part.role === 'implementer' &&
      !touchedOwn &&
      !ignoredWork &&
      `It changed none of its own files, only ${someFiles(changed)}.`,
    isConfined(part) && outside.length > 0 && `It changed files that are not its own: ${someFiles(outside)}.`,
    missing.length > 0 && `It did not deliver ${someFiles(missing)}.`,
  ].filter((text) => text !== false);
  if (part.plan && !missing.includes(part.plan)) {
    const faults = planFaults(await readIfThere(worktree, part.plan), config);
    shortfalls.push(...faults.slice(0, 10).map((cause) => `${part.plan}: ${cause}`));
  }
  for (const [path, most] of Object.entries(part.mostLines ?? {})) {
    const lines = (await readIfThere(worktree, path)).split('\n').filter((line) => line.trim());
    if (lines.length > most) shortfalls.push(`${path} has ${lines.length} lines, and may have ${most}.`);
  }
  return { shortfalls, ignoredWork, matrixFaults: await matrixFaults(worktree, part) };
}

/** For a closing role: the reports and diffs of the rows before it. */
export async function mergedWork({ place }: Workspace, spine: Spine, spec: RowSpec, anchor: string): Promise<Merged> {
  const { root, scratch } = place;
  const rows = spine.rows.filter((row) => spec.waitsOn.includes(row.spec.id));
  const [diffFile, stewardsDiffFile] = [join(scratch, 'wave.diff'), join(scratch, 'stewards.diff')];
  const diff = async (from?: string, to?: string | null): Promise<string> =>
    (await runGit(root, [...PLAIN_DIFF, `${from}`, `${to}`, '--'])).stdout;
  writeBelow(scratch, basename(diffFile), await diff(spine.settings?.anchor ?? anchor, anchor));
  const stewards = rows.filter(
    (row) => stageOf(row.spec) > STAGES.indexOf('implementer') && row.record.checkout?.inspection?.changedCount,
  );
  const diffs = await Promise.all(stewards.map(({ record: { checkout } }) => diff(checkout?.anchor, checkout?.head)));
  writeBelow(scratch, basename(stewardsDiffFile), diffs.join(''));
  const earlier = rows.map(({ spec: { id, part }, record }) => ({
    id,
    role: part?.role ?? 'worker',
    report: record.reports.at(-1)?.report,
    changed: record.checkout?.inspection?.changed ?? [],
  }));
  return { earlier, diffFile, stewardsDiffFile: stewards.length > 0 ? stewardsDiffFile : null };
}
