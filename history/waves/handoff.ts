import type { Client } from '@temporalio/client';
import { parse, stringify } from 'yaml';
import { findBranchUse } from '../../adapters/git/branch-use.js';
import { git, gitPaths } from '../../adapters/git/git.js';
import { resolveCommit, updateRefs } from '../../adapters/git/repository.js';
import type { Project } from '../../adapters/project/project.js';
import { planWave } from '../../adapters/sources/plan-wave.js';
import { surveyRepository } from '../../adapters/sources/repositories.js';
import { committedFiles } from '../../adapters/worktrees/merge/checkout.js';
import { commitTree } from '../../adapters/worktrees/merge/merge.js';
import { messageOf, UsageError, WaveError } from '../../domain/base/errors.js';
import { clip, listed } from '../../domain/base/text.js';
import { isDropped } from '../../domain/row/record.js';
import { isDelivered } from '../../domain/row/steps.js';
import {
  HANDOFF_FILE,
  HandoffManifest,
  handoffDocuments,
  handoffTime,
  MANIFEST_FILE,
  nextStories,
  type Story,
} from '../../domain/series/handoff.js';
import { SourceRef } from '../../domain/task/plan-row.js';
import type { Spine } from '../../domain/wave/spine.js';
import { claimsOf, readSpines } from './registry.js';

export interface Handoff {
  wave: string;
  number: number;
  branch: string;
  commit: string;
  /** False if the branch already held the same handoff. */
  changed: boolean;
  stories: Story[];
}

/** The handoff branch's tip, with what its commit says of the wave that made it. */
interface Tip {
  commit: string;
  wave: string | null;
  source: SourceRef | undefined;
  handoff: HandoffManifest | null;
  manifest: HandoffManifest | null;
}

async function readManifest({ root, config }: Project, commit: string, file: string): Promise<HandoffManifest | null> {
  const text = await committedFiles(root, commit).read(file);
  try {
    return text === null ? null : HandoffManifest.parse(parse(text.replace(/\n---\s[\s\S]*/, '\n')) ?? {});
  } catch (error) {
    const cause = clip(messageOf(error), 500);
    throw new WaveError(`RehydrationError: ${file} on ${config.handoff.branch} cannot be read: ${cause}`);
  }
}

export async function readTip(project: Project): Promise<Tip | null> {
  const { root, config } = project;
  const { branch } = config.handoff;
  const commit =
    (await resolveCommit(root, `refs/heads/${branch}`)) ?? (await resolveCommit(root, `refs/remotes/origin/${branch}`));
  if (!commit) return null;
  const message = await git(root, ['log', '-1', '--no-show-signature', '--format=%B', commit]);
  const trailer = (name: string): string | null => new RegExp(`^Wave-${name}: (.+)$`, 'm').exec(message)?.[1] ?? null;
  return {
    commit,
    wave: trailer('Name'),
    source: SourceRef.safeParse(JSON.parse(trailer('Source') ?? 'null')).data,
    handoff: await readManifest(project, commit, HANDOFF_FILE),
    manifest: await readManifest(project, commit, MANIFEST_FILE),
  };
}

/** The tip's tree with these files replaced, or for null left out. */
async function treeWith(root: string, tip: string | undefined, files: Record<string, object | null>): Promise<string> {
  const others = tip ? await gitPaths(root, ['ls-tree', '-z', tip]) : [];
  const entries = others.filter((entry) => !Object.hasOwn(files, entry.slice(entry.indexOf('\t') + 1)));
  for (const [name, content] of Object.entries(files)) {
    if (!content) continue;
    const input = stringify(content, { aliasDuplicateObjects: false, lineWidth: 0 });
    entries.push(`100644 blob ${await git(root, ['hash-object', '-w', '--stdin'], { input })}\t${name}`);
  }
  return git(root, ['mktree', '-z'], { input: `${entries.join('\0')}\0` });
}

/** Commits a finished wave's handoff to its own branch. No checkout is touched. */
export async function handOff(client: Client, project: Project, spine: Spine, issues?: string[]): Promise<Handoff> {
  const { root, config } = project;
  const { name, source } = spine.wave;
  const { branch } = config.handoff;
  const unfinished = spine.rows
    .filter(({ record }) => !isDelivered(record) && !isDropped(record))
    .map(({ spec }) => spec.id);
  if (unfinished.length > 0)
    throw new UsageError(
      `Wave ${name} cannot hand off while ${listed(unfinished)} ${unfinished.length > 1 ? 'are' : 'is'} unfinished. See: wave status ${name}`,
    );
  const held = await findBranchUse(root, branch);
  if (held)
    throw new UsageError(
      `${branch} is checked out in ${held.path}, and a handoff never touches a checkout. ${held.operation ? `End ${held.operation} and detach` : 'Detach'} it there.`,
    );

  const claims = claimsOf(await readSpines(client, project, 'open'));
  const stories = nextStories(await planWave(project, { source, issues, claims }), spine);
  const tip = await readTip(project);
  const again = tip?.wave === name;
  const number = (tip?.handoff?.wave_id ?? 0) + (again ? 0 : 1);
  const { handoff, manifest } = handoffDocuments({
    spine,
    stories,
    number,
    tip: (await surveyRepository(project)).anchor,
    previous: (again ? tip.manifest?.generated_from_handoff_sha : tip?.commit) ?? null,
    settings: config.handoff,
  });
  const tree = await treeWith(root, tip?.commit, { [HANDOFF_FILE]: handoff, [MANIFEST_FILE]: manifest });
  if (tip && tree === (await git(root, ['rev-parse', `${tip.commit}^{tree}`])))
    return { wave: name, number, branch, commit: tip.commit, changed: false, stories };

  const message = `HANDOFF wave-${number} ${handoffTime(spine)}\n\nWave-Name: ${name}\nWave-Source: ${JSON.stringify(source)}\n`;
  const commit = await commitTree({ place: { root }, config }, tree, tip ? [tip.commit] : [], message);
  const ref = `refs/heads/${branch}`;
  await updateRefs(root, [
    (await resolveCommit(root, ref)) ? `update ${ref} ${commit} ${tip?.commit}` : `create ${ref} ${commit}`,
  ]);
  return { wave: name, number, branch, commit, changed: true, stories };
}
