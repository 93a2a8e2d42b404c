import { join } from 'node:path';
import { git, runGit } from '../../adapters/git/git.js';
import { changedFiles, PLAIN_DIFF } from '../../adapters/git/repository.js';
import { once } from '../../adapters/system/files.js';
import { runChecks } from '../../adapters/worktrees/check/checks.js';
import { removeWorktree } from '../../adapters/worktrees/make/worktrees.js';
import { indexLines } from '../../adapters/worktrees/merge/checkout.js';
import { editedTree } from '../../adapters/worktrees/merge/merge.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { matchesFile } from '../../domain/base/files.js';
import { addedLines, isSourceFile, type Mutation, mutationsOf } from '../../domain/row/planted-defects/mutations.js';
import type { Planted } from '../../domain/row/planted-defects/trials.js';
import { allPassed } from '../../domain/task/evidence.js';

const MOST_FILES = 20;
/** Each try runs the row's checks. */
const MOST_TRIES = 4;

export interface Planting {
  job: Job;
  /** The same for every try at one verdict's control. */
  key: string;
  anchor: string;
  head: string;
  checks: string[];
}

async function candidates({ place: { root }, config }: Workspace, { anchor, head }: Planting): Promise<Mutation[]> {
  const trusted = (file: string): number => Number(matchesFile(config.review.trustPaths, file));
  const files = (await changedFiles(root, anchor, head)).filter(isSourceFile).sort((a, b) => trusted(b) - trusted(a));
  const mutations: Mutation[] = [];
  for (const file of files.slice(0, MOST_FILES)) {
    const args = [...PLAIN_DIFF, '--unified=0', anchor, head, '--', file];
    const patch = await git(root, args, { env: { GIT_LITERAL_PATHSPECS: '1' } });
    mutations.push(...mutationsOf(addedLines(file, patch)));
    if (mutations.length >= MOST_TRIES) break;
  }
  return mutations.slice(0, MOST_TRIES);
}

/** A twin of the head, with its parents, author and message, so that `git log` gives nothing away. */
async function commitTwin(workspace: Workspace, head: string, { file, line, text }: Mutation): Promise<string> {
  const { root } = workspace.place;
  const lines = (await runGit(root, ['cat-file', 'blob', `${head}:${file}`])).stdout.split('\n');
  lines.splice(line - 1, 1, ...(text ? [text] : []));
  const tree = await editedTree(
    workspace,
    head,
    await indexLines(root, [{ path: file, text: lines.join('\n') }], head),
  );
  const original = (await runGit(root, ['cat-file', 'commit', head])).stdout;
  const input = original.replace(/^tree \w+/, `tree ${tree}`).replace(/^gpgsig.*\n( .*\n)*/m, '');
  return git(root, ['hash-object', '-w', '-t', 'commit', '--stdin'], { input });
}

/** Plants one defect in a copy of the change, preferring one that a check notices. Null if none can be planted. */
export async function plantDefect(workspace: Workspace, request: Planting): Promise<Planted | null> {
  const { root, dir, probe } = workspace.place;
  const { key, head, checks } = request;
  const { planted } = await once(join(dir, `planted-${key}.json`), async () => {
    let first: Planted | null = null;
    for (const [index, mutation] of (await candidates(workspace, request)).entries()) {
      const commit = await commitTwin(workspace, head, mutation);
      const proven = checks.length > 0 && !allPassed(await runChecks(workspace, `${key}-${index + 1}`, commit, checks));
      const { file, line, kind } = mutation;
      if (proven || checks.length === 0) return { planted: { file, line, kind, commit, proven } };
      first ??= { file, line, kind, commit, proven };
    }
    await removeWorktree(root, probe);
    return { planted: first };
  });
  return planted;
}
