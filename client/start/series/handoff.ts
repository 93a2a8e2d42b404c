import type { Project } from '../../../adapters/project/project.js';
import { surveyRepository } from '../../../adapters/sources/repositories.js';
import { committedFiles } from '../../../adapters/worktrees/merge/checkout.js';
import { UsageError, WaveError } from '../../../domain/base/errors.js';
import {
  commonFiles,
  filesOf,
  HANDOFF_FILE,
  type HandoffManifest,
  MANIFEST_FILE,
} from '../../../domain/series/handoff.js';
import type { SourceRef } from '../../../domain/task/plan-row.js';
import { withRows } from '../../../history/journals/spine.js';
import { type Handoff, handOff, readTip } from '../../../history/waves/handoff.js';
import { findWave } from '../../../history/waves/registry.js';
import { refuseInsideRun } from '../../session/operator.js';
import { withServer } from '../../session/service.js';
import type { StartOptions } from '../statement.js';
import { type Started, startWave } from '../wave.js';

export type { Handoff };

export interface Rehydration {
  /** Nothing is left to run. */
  complete: boolean;
  manifest: HandoffManifest;
  source: SourceRef | undefined;
  /** Each file once, as git has it. Null text means that the file is missing. */
  files: { path: string; text: string | null }[];
}

/** Records a finished wave on the handoff branch, with the manifest of the next. */
export function handoff(project: Project, name?: string): Promise<Handoff> {
  refuseInsideRun();
  return withServer(project, async (client) =>
    handOff(client, project, await withRows(client, await findWave(client, project, name))),
  );
}

/** Reads the next wave's context from git, never from the working tree. */
export async function rehydrate(project: Project): Promise<Rehydration> {
  const { root, config } = project;
  const tip = await readTip(project);
  const complete = !tip?.manifest && tip?.handoff?.epic_status === 'complete';
  const manifest = complete ? tip?.handoff : tip?.manifest;
  if (!tip || !manifest) {
    const lack = tip?.handoff ? `has no ${MANIFEST_FILE}` : `has neither ${MANIFEST_FILE} nor ${HANDOFF_FILE}`;
    throw new WaveError(
      `RehydrationError: the branch ${config.handoff.branch} ${lack}. Finish a wave, then run: wave handoff NAME`,
    );
  }
  const [code, artifacts] = [
    committedFiles(root, (await surveyRepository(project)).anchor),
    committedFiles(root, tip.commit),
  ];
  const files = filesOf(manifest).map(async (path) => {
    // A folder, or a path outside the repository, is as good as missing. vsdd-factory mounts its branch at .factory/.
    const read = async (): Promise<string | null> =>
      (await code.read(path)) ?? artifacts.read(path.replace(/^\.factory\//, ''));
    return { path, text: await read().catch(() => null) };
  });
  return { complete, manifest, source: tip.source, files: await Promise.all(files) };
}

/** Starts the wave that the manifest names, with its files in every brief. */
export function startNextWave(
  project: Project,
  { complete, manifest, source }: Rehydration,
  options: StartOptions = {},
): Promise<Started> {
  if (complete) throw new UsageError('The epic is complete, so there is no next wave.');
  const ids = manifest.stories.map(({ id }) => id);
  const specs = Object.fromEntries(manifest.stories.map(({ id, spec_files }) => [id, spec_files]));
  const rows = source?.kind === 'issues' ? { issues: ids } : { source, only: ids };
  return startWave(project, { ...options, ...rows, context: { files: commonFiles(manifest), specs } });
}
