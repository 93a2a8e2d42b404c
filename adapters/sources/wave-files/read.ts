import { existsSync } from 'node:fs';
import { isAbsolute, join, normalize } from 'node:path';
import type { z } from 'zod';
import { knownExecutor } from '../../../domain/agents/choice.js';
import { InputError, type Problem, UsageError } from '../../../domain/base/errors.js';
import { cliKeysOf } from '../../../domain/config/cli-keys.js';
import { executorNames } from '../../../domain/config/executors.js';
import { parseJsonFile } from '../../../domain/config/json-file.js';
import type { Narrowing, WavePlan } from '../../../domain/sources/common/wave-plan.js';
import { Bundles, Matrix } from '../../../domain/sources/wave-file/companions.js';
import { composeWaveFile, type WaveFileInput } from '../../../domain/sources/wave-file/compose.js';
import {
  isWaveFile,
  readWaveFile,
  standingPrompt,
  type WaveFile,
  waveNumberOf,
} from '../../../domain/sources/wave-file/read.js';
import { assignRoles } from '../../../domain/sources/wave-file/roles.js';
import { type LaneSettings, laneOfFile, plainPath, resolveLane } from '../../../domain/sources/wave-file/settings.js';
import type { SourceRef } from '../../../domain/task/plan-row.js';
import { checkExecutor } from '../../agents/preflight.js';
import type { Project } from '../../project/project.js';
import { readTextFile } from '../../system/text-file.js';

export type WaveFileSource = Extract<SourceRef, { kind: 'wave-file' }>;

/** The source that a file is, if it is a wave file. */
export async function waveFileSource(
  { root, config }: Project,
  path: string,
  lane: string | undefined,
): Promise<WaveFileSource | null> {
  if (!isWaveFile(path, await readTextFile(root, path))) return null;
  const number = waveNumberOf(path);
  if (number !== null) return { kind: 'wave-file', path, number, lane: lane ?? laneOfFile(config, path).name };
  const cause = 'it has agent headings, so it is a wave file. Its name must give its number, as wave-3.md does.';
  throw new InputError([{ file: path, line: null, cause }]);
}

async function readCompanion<Value>(
  root: string,
  path: string,
  schema: z.ZodType<Value>,
  problems: Problem[],
): Promise<Value | null> {
  try {
    return parseJsonFile(path, await readTextFile(root, path), schema).value;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems);
    return null;
  }
}

async function readRolePrompt(
  root: string,
  { roles }: LaneSettings,
  path: string,
): Promise<{ text: string } | { fault: string }> {
  const folder = plainPath(roles.rolePromptDir ?? '.');
  if (isAbsolute(path) || normalize(path).startsWith('../')) return { fault: 'it lies outside the repository.' };
  if (folder && !path.startsWith(`${folder}/`)) return { fault: `it is not in ${folder} (roles.rolePromptDir).` };
  try {
    const text = standingPrompt(path, await readTextFile(root, path));
    return text ? { text } : { fault: 'it has no fenced block under "## Standing prompt".' };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { fault: error.problems.map(({ cause }) => cause).join(' ') };
  }
}

async function readStandingPrompts(
  root: string,
  { file, wave, lane }: { file: string; wave: WaveFile; lane: LaneSettings },
  problems: Problem[],
): Promise<Map<string, string>> {
  const prompts = new Map<string, string>();
  for (const { value, line } of wave.agents.flatMap(({ rolePrompts }) => rolePrompts)) {
    const read = await readRolePrompt(root, lane, value);
    if ('text' in read) prompts.set(value, read.text);
    else problems.push({ file, line, cause: `the role prompt ${value} cannot be used: ${read.fault}` });
  }
  return prompts;
}

async function installedExecutors({ root, config }: Project, lane: LaneSettings): Promise<string[]> {
  const names = executorNames(config.executors);
  const faults = await Promise.all(
    names.map((executor) => checkExecutor({ executor, model: null, ...cliKeysOf(lane.executors) }, config, root)),
  );
  return names.filter((_, index) => faults[index] === null);
}

export async function planWaveFile(
  project: Project,
  { path, number, lane: name }: WaveFileSource,
  options: Narrowing & Omit<WaveFileInput, 'config' | 'installed'>,
): Promise<WavePlan> {
  const { root, config } = project;
  if (options.limit !== undefined || options.readyOnly || options.skipUnready)
    throw new UsageError(
      `${path} is a wave file, which runs whole. Leave out --limit, --ready-only and --skip-unready.`,
    );
  if (options.executor !== undefined) knownExecutor(config, '--executor', options.executor);
  const lane = resolveLane(config, name);
  const wave = readWaveFile(path, await readTextFile(root, path));
  const problems: Problem[] = [];
  const isThere = (companion: string): boolean => existsSync(join(root, companion));
  const needsMatrix = wave.promotions.length > 0 || isThere(lane.matrixPath);
  const loaded = {
    path,
    number,
    lane,
    wave,
    members: assignRoles(wave.agents, lane),
    matrix: needsMatrix ? await readCompanion(root, lane.matrixPath, Matrix, problems) : null,
    bundles: isThere(lane.bundlesPath) ? await readCompanion(root, lane.bundlesPath, Bundles, problems) : null,
    standingPrompts: await readStandingPrompts(root, { file: path, wave, lane }, problems),
  };
  return composeWaveFile(loaded, { ...options, config, installed: await installedExecutors(project, lane) }, problems);
}
