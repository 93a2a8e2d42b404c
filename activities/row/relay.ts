import { mkdir, readdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Letter, type Reply, replyPath } from '../../adapters/agents/outbox.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { redactedJson } from '../../adapters/system/secrets.js';
import type { Workspace } from '../../adapters/workspace/place.js';
import { inboxOf } from '../../domain/coordination/documents.js';
import { Post } from '../../domain/coordination/records.js';
import { waveId } from '../../domain/ids.js';
import { findReceipt } from '../../domain/journal.js';
import { parseSignal } from '../../domain/signals.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readWave } from '../../history/spine.js';
import type { HostContext } from '../context.js';

const POLL_MS = 250;
/** Between two looks for a post's receipt, each of which reads the wave's whole history. */
const LONGEST_PAUSE_MS = 1000;

/** In the scratch folder, since a sandboxed agent may write nowhere else. */
const outboxOf = ({ place }: Workspace): string => join(place.scratch, 'outbox');

/** What lets an agent run `wave coord`. */
export async function coordinationEnvironment(workspace: Workspace): Promise<Record<string, string>> {
  await mkdir(outboxOf(workspace), { recursive: true });
  return { WAVE_OUTBOX: outboxOf(workspace) };
}

async function answer({ client, project }: HostContext, { ref }: Workspace, path: string): Promise<Reply> {
  const read = async (): Promise<Spine> => (await readWave(client, project, ref.wave)) as Spine;
  const letter = await loadJson<Letter>(path).catch(() => null);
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
    await saveJson(replyPath(path), await answer(context, workspace, path));
    await rm(path);
  }
}

/** Carries an agent's posts to its wave while it runs. All are in history before the run's end is. */
export async function relaying<T>(context: HostContext, workspace: Workspace, run: () => Promise<T>): Promise<T> {
  let delivering: Promise<unknown> | null = null;
  const timer = setInterval(() => {
    // A letter that could not be delivered stays, and is tried again.
    delivering ??= Promise.allSettled([deliver(context, workspace)]).then(() => {
      delivering = null;
    });
  }, POLL_MS);
  const result = await run().finally(() => clearInterval(timer));
  await delivering;
  await deliver(context, workspace);
  return result;
}
