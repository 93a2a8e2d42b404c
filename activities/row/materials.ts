// What an agent is given to read beside its brief. An agent may read only its own folders, so files are copied there.

import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runFile } from '../../adapters/processes/run-folder.js';
import { keptPicturePath } from '../../adapters/project/pictures.js';
import { fetchPictures } from '../../adapters/sources/task-pictures.js';
import { textOf } from '../../adapters/system/files.js';
import { isFileBelow, writeBelow } from '../../adapters/system/untrusted-files.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { clip } from '../../domain/base/text.js';
import type { TaskPictures } from '../../domain/briefs/parts.js';
import type { ProofPicture } from '../../domain/row/proof-pictures.js';
import type { OwnershipScope } from '../../domain/task/ownership.js';
import type { RowText } from '../../domain/task/plan-row.js';
import { sourceOfRow } from '../../domain/task/plan-row.js';

const GUIDES = ['AGENTS.md', 'CLAUDE.md', 'CONTRIBUTING.md', '.github/CONTRIBUTING.md', 'docs/CONTRIBUTING.md'];

export const guidesIn = (dir: string): string[] => GUIDES.filter((name) => existsSync(join(dir, name)));

const TEMPLATES = [
  ...['.github', '.gitea', '.forgejo', 'docs', '.'].flatMap((folder) =>
    ['pull_request_template.md', 'PULL_REQUEST_TEMPLATE.md'].map((name) => join(folder, name)),
  ),
  ...['Default.md', 'default.md'].map((name) => join('.gitlab/merge_request_templates', name)),
];

export function pullRequestTemplate(dir: string): string | undefined {
  const found = TEMPLATES.map((name) => join(dir, name)).find((path) => isFileBelow(dir, path));
  return found && clip(textOf(found), 4000);
}

/** Written anew for each run, so that no agent changes what the next one sees. */
function handOver(scratch: string, name: string, content: string | Buffer): string {
  writeBelow(scratch, name, content);
  return join(scratch, name);
}

/** The whole output of each of these runs. */
export function copyLogs({ place: { scratch } }: Workspace, runs: string[]): string[] {
  return runs.map((run) => handOver(scratch, `${basename(run)}.log`, textOf(runFile(run, 'output'))));
}

export async function copyTaskPictures(
  { place }: Workspace,
  { spec }: Job,
  text: RowText,
  plan: OwnershipScope,
): Promise<TaskPictures> {
  const request = {
    root: place.home,
    source: sourceOfRow(plan, spec),
    row: spec.id,
    cache: join(place.dir, 'pictures'),
  };
  const { pictures, notices } = await fetchPictures(request, text);
  const files = pictures.map(({ address, type, bytes }, index) => ({
    address,
    path: handOver(place.scratch, `pictures/task-${index + 1}.${type}`, bytes),
  }));
  return { files, leftOut: notices };
}

/** A line for each picture that a check or the Worker has left as proof. */
export function copyProofPictures({ place, ref }: Workspace, pictures: ProofPicture[]): string[] {
  return pictures.flatMap((picture) => {
    const kept = keptPicturePath(place.home, ref.wave, picture);
    const path = kept && handOver(place.scratch, `pictures/proof-${picture.file}`, readFileSync(kept));
    return path ? `${path} (${picture.name}). ${picture.maker}.` : [];
  });
}
