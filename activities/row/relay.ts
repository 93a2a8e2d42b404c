import { mkdir, readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type OutboxReply, type OutboxRequest, replyPath } from '../../adapters/agents/outbox.js';
import { redactedJson } from '../../adapters/system/secrets/secrets.js';
import { readPlainFile, replaceFile } from '../../adapters/system/untrusted-files.js';
import { isSandboxed } from '../../adapters/worktrees/make/worktree-policy.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { waveId } from '../../domain/base/ids.js';
import { findReceipt } from '../../domain/base/journal.js';
import { parseSignal } from '../../domain/row/signals.js';
import { inboxOf } from '../../domain/views/documents/coordination.js';
import { Post } from '../../domain/wave/coordination/records.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readWave } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';

const POLL_MS = 250;
/** The longest pause between two looks for a post's receipt. Each look reads the wave's whole history. */
const LONGEST_PAUSE_MS = 1000;

/**
 * An agent CLI's own sandbox writes only in the scratch folder. In Wave's sandbox the outbox is a mount, which an agent
 * cannot swap for a link.
 */
const outboxOf = (workspace: Workspace): string =>
  join(isSandboxed(workspace) ? workspace.place.dir : workspace.place.scratch, 'outbox');

/** The folder through which an agent runs `wave coord`. */
export async function openOutbox(workspace: Workspace): Promise<string> {
  await mkdir(outboxOf(workspace), { recursive: true });
  return outboxOf(workspace);
}

async function answer({ client, project }: HostContext, { ref }: Workspace, path: string): Promise<OutboxReply> {
  const read = async (): Promise<Spine> => (await readWave(client, project, ref.wave)) as Spine;
  const letter: OutboxRequest | null = await Promise.resolve(path)
    .then(readPlainFile)
    .then(JSON.parse)
    .catch(() => null);
  const requestId = basename(path);
  // An agent speaks for its own row alone, and never for a person.
  const said = JSON.parse(redactedJson(letter?.post ?? {}));
  const parsed = letter?.post && parseSignal(Post, { ...said, requestId, agent: ref.row, response: undefined });
  if (!parsed || 'refusal' in parsed)
    return { refusal: parsed?.refusal ?? null, id: null, inbox: inboxOf((await read()).view, ref.row) };

  await client.workflow.getHandle(waveId(project, ref.wave)).signal('coordinate', parsed.value);
  for (let pause = 50; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const { view, terminated } = await read();
    const receipt = findReceipt(view.receipts, requestId);
    if (receipt) return { refusal: receipt.refusal, id: receipt.record ?? null, inbox: inboxOf(view, ref.row) };
    if (terminated) return { refusal: `Wave ${ref.wave} has ended.`, id: null, inbox: inboxOf(view, ref.row) };
    await sleep(pause);
  }
}

async function deliver(context: HostContext, workspace: Workspace): Promise<void> {
  const outbox = outboxOf(workspace);
  const names = await readdir(outbox).catch(() => []);
  for (const name of names.filter((file) => file.endsWith('.letter')).sort()) {
    const path = join(outbox, name);
    replaceFile(replyPath(path), JSON.stringify(await answer(context, workspace, path)));
    await rm(path);
  }
}

/** Carries an agent's posts to its wave while it runs. All are in history before the run's end is. */
export async function relaying<T>(context: HostContext, workspace: Workspace, run: () => Promise<T>): Promise<T> {
  let delivering: Promise<unknown> | null = null;
  const timer = setInterval(() => {
    // A request that could not be delivered stays in the outbox, and is tried again.
    delivering ??= Promise.allSettled([deliver(context, workspace)]).then(() => {
      delivering = null;
    });
  }, POLL_MS);
  const result = await run().finally(() => clearInterval(timer));
  await delivering;
  await deliver(context, workspace);
  return result;
}
