import { expect, vi } from 'vitest';
import type { startGitHub } from '../support/hosted/github.js';
import type { ScriptedRow } from '../support/waves.js';
import type { Arena } from './arena.js';
import { strike } from './killer.js';

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;

export const WRITES = {
  'create a label': /^POST .*shop\/labels$/,
  'add a label': /^POST .*\/\d+\/labels$/,
  'remove a label': /^DELETE .*\/labels\//,
  comment: /^POST .*\/comments$/,
  'delete a comment': /^DELETE .*\/comments\//,
  'edit an issue': /^PATCH .*\/issues\/\d+$/,
  'open a PR': /^POST .*\/pulls$/,
  'edit a PR': /^PATCH .*\/pulls\/\d+$/,
  merge: /^PUT .*\/merge$/,
};
export type Write = keyof typeof WRITES;

const kindOf = (line: string) => Object.keys(WRITES).find((kind) => WRITES[kind].test(line)) as Write;

/** The rows become issues 1, 2 and so on. */
export async function fileIssues(github: GitHub, rows: Record<string, ScriptedRow>) {
  const ids = Object.keys(rows);
  for (const [id, { title = id, owns = `\`${id}.txt\``, waitsOn, lines = [] }] of Object.entries(rows)) {
    const body = [`Files: ${owns}`, ...lines, '', '## Acceptance criteria', `- [ ] ${id} is there`].join('\n');
    const issue = await github.addIssue({ title, body, labels: ['ready-for-agent'] });
    for (const blocker of waitsOn?.split(', ') ?? []) await github.block(issue, String(ids.indexOf(blocker) + 1));
  }
  return ids.map((_, index) => String(index + 1));
}

/** Of each kind of write, the first loses its response, and the second has the Temporal worker killed before it. */
export function upsetWrites(arena: Arena, github: GitHub, kinds: Write[]) {
  const upset: Write[] = [];
  github.wire.afterWrite = async (line) => {
    const kind = kindOf(line);
    const earlier = upset.filter((other) => other === kind).length;
    if (!kinds.includes(kind) || earlier === 2) return;
    upset.push(kind);
    arena.note(`upset ${line}`);
    if (earlier === 1) await strike(arena, 'worker');
    return 'drop';
  };
  return upset;
}

/** An issue may lag behind its row, so the operator acts only on what the issue shows. */
export async function awaitIssue(github: GitHub, id: string, shows: 'its question' | 'that it is done') {
  const wanted =
    shows === 'its question'
      ? { comments: [expect.stringContaining('needs a decision')] }
      : { open: false, comments: [], labels: ['ready-for-agent'], body: expect.stringContaining('[x]') };
  await vi.waitFor(async () => expect(await github.issue(id)).toMatchObject(wanted), 300_000);
}

export async function forgeOutcome(github: GitHub, issues: string[]) {
  const carriedOut = github.wire.log.filter(({ isWrite, status }) => isWrite && status < 300);
  const countOf = (kind: Write) => carriedOut.filter(({ line }) => kindOf(line) === kind).length;
  return {
    faults: github.wire.faults,
    issues: await Promise.all(issues.map(github.issue)),
    pulls: (await github.pulls()).map(({ title, state }) => `${title}: ${state}`).sort(),
    writes: { comments: countOf('comment'), pulls: countOf('open a PR'), merges: countOf('merge') },
  };
}
