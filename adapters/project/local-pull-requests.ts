import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { blocks, bullets, inline } from '../../domain/base/markdown.js';
import type { PullRequest } from '../../domain/task/evidence.js';
import { prPath, waveFolder } from '../../domain/views/documents/paths.js';
import type { PullRequestStore } from '../hosted/forge/pull-request-store.js';
import { scribe } from './scribe.js';

const OPEN = '- **State:** open';

async function setState(root: string, { url: path }: PullRequest, state: string): Promise<void> {
  if (!existsSync(join(root, path))) return;
  const text = await readFile(join(root, path), 'utf8');
  await scribe(root, { path, text: text.replace(OPEN, `- **State:** ${state}`) });
}

/** Where there is no forge, a pull request is a file under the checkout's `.wave/`. */
export function localPullRequests(root: string): PullRequestStore {
  return {
    async open({ wave, row, branch, head, base, text }) {
      const path = prPath(wave, row);
      const facts = bullets([`**Branch:** \`${branch}\`, into \`${base}\``, `**Commit:** ${head}`]);
      await scribe(root, { path, text: `${blocks(`# ${inline(text.title)}`, `${OPEN}\n${facts}`, text.body)}\n` });
      return { url: path, number: null, head };
    },

    close: (pr) => setState(root, pr, 'closed'),
  };
}

/** The branches of the pull requests that the files show as open. For advice to a person, never to decide by. */
export async function openBranches(root: string): Promise<string[]> {
  const folder = join(root, waveFolder(''));
  const files = (await readdir(folder, { recursive: true }).catch(() => [])).filter((file) =>
    /^[^/]+\/prs\/[^/]+\.md$/.test(file),
  );
  const texts = await Promise.all(files.sort().map((file) => readFile(join(folder, file), 'utf8')));
  return texts.flatMap((text) => /^.*\n\n- \*\*State:\*\* open\n- \*\*Branch:\*\* `([^`]+)`/.exec(text)?.[1] ?? []);
}

export const markLanded = (root: string, pr: PullRequest): Promise<void> => setState(root, pr, 'merged');
