import { join } from 'node:path';
import { saveTexts } from '../../adapters/sources/row-texts.js';
import { once } from '../../adapters/system/files.js';
import { anchorOn } from '../../adapters/worktrees/merge/branches.js';
import { commitEdits, indexLines } from '../../adapters/worktrees/merge/checkout.js';
import { placeOf, type RowRef, type Workspace } from '../../adapters/worktrees/place/place.js';
import type { Report } from '../../domain/agents/results.js';
import { endingOf } from '../../domain/row/record.js';
import { roomDocuments } from '../../domain/series/room/documents.js';
import { type RoomInput, roomBranch } from '../../domain/series/room/input.js';
import type { RoomEntry } from '../../domain/series/room/log.js';
import { type RoomTask, withRoomText } from '../../domain/series/room/tasks.js';
import { latestWave, nextWave, shownWaves } from '../../domain/series/state.js';
import { postMortem } from '../../domain/views/post-mortem.js';
import type { Spine } from '../../domain/wave/spine.js';
import { lookUpSpine } from '../../history/waves/registry.js';
import type { HostContext } from '../common/context.js';
import { activityWatch } from '../common/guard.js';
import { clearAway } from '../delivery/clear-away.js';
import { advanceRoomBranch } from './room-branch.js';

export interface RoleResult {
  row: string;
  report: Report;
  /** The failed assumptions that the operator answered with a pivot. */
  pivots: { question: string; answer: string }[];
}

/** `head` is the tip of the room's branch, and `progress` has a line for each wave so far. */
export interface Gathering {
  input: RoomInput;
  head: string;
  log: RoomEntry[];
  progress: string[];
}

async function readRoomWave({ root, client, project }: HostContext, name: string): Promise<Spine> {
  return (await lookUpSpine(client, { root, name: project }, name)) as Spine;
}

const handedIn = ({ rows }: Spine): Spine['rows'] =>
  rows.filter(({ record }) => record.delivery?.pr === null && !endingOf(record));

export function saveRoomTexts({ root }: HostContext, input: RoomInput, tasks: RoomTask[]): Promise<void> {
  const texts = Object.fromEntries(tasks.map(({ spec, text }) => [spec.id, withRoomText(input.room, text)]));
  return saveTexts(root, nextWave(input), texts);
}

/** What the latest wave's roles returned, in the order of its rows, whichever finished first. */
export async function readResults(context: HostContext, input: RoomInput): Promise<RoleResult[]> {
  return handedIn(await readRoomWave(context, latestWave(input))).flatMap(({ record }) => {
    const report = record.reports.at(-1)?.report;
    const pivots = record.rulings.flatMap(({ action, stop, text }) =>
      action === 'answer' && stop?.reason === 'assumption-failed'
        ? { question: stop.question.split('\n')[0] ?? '', answer: text ?? '' }
        : [],
    );
    return report ? { row: record.id, report, pivots } : [];
  });
}

async function documentsOf(
  context: HostContext,
  { input, log, progress }: Gathering,
  latest: Spine,
): Promise<Record<string, string>> {
  const historian = latest.rows.find(({ spec }) => spec.part?.role === 'historian');
  const documents = roomDocuments(input.room, log, progress);
  if (!historian) return documents;
  const waves = await Promise.all(shownWaves(input).map((name) => readRoomWave(context, name)));
  return {
    ...documents,
    ...postMortem(input.room, log, waves, input.state.startedAt, historian.record.reports.at(-1)?.report),
  };
}

/** Merges the latest wave into the room's branch, commits the room's documents, and removes the roles' branches. */
export async function gatherWave(context: HostContext, gathering: Gathering): Promise<string> {
  const { root } = context;
  const { input, head: start, log } = gathering;
  const { config, defaultBranch: base } = input.settings;
  const spine = await readRoomWave(context, latestWave(input));
  const workspaceOf = (row: string): Workspace => {
    const ref: RowRef = { wave: spine.wave.name, run: spine.run, row };
    return { ref, config, place: placeOf(root, ref), watch: activityWatch() };
  };
  const workspace = workspaceOf('room');
  const rows = handedIn(spine).map(({ spec, record }) => ({
    spec,
    branch: `${record.checkout?.branch}`,
    anchor: `${record.checkout?.anchor}`,
    head: `${record.checkout?.head}`,
  }));

  const { head } = await once(join(workspace.place.dir, `gathered-${log.length}.json`), async () => {
    const bases = [{ row: 'room', head: start }, ...rows.map(({ spec, head }) => ({ row: spec.id, head }))];
    const merged = await anchorOn(
      workspace,
      start,
      bases.map((base) => ({ ...base, edition: 0 })),
    );
    const edits = Object.entries(await documentsOf(context, gathering, spine)).map(([path, text]) => ({ path, text }));
    return {
      head: await commitEdits(workspace, merged, await indexLines(root, edits, merged), `Log ${spine.wave.name}`),
    };
  });
  await advanceRoomBranch(workspace, roomBranch(input.identity), head);
  for (const { spec, ...row } of rows) {
    const own = workspaceOf(spec.id);
    await clearAway(own, { ...row, job: { ref: own.ref, spec, config }, base, pr: null });
  }
  return head;
}
