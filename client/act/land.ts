import { groupBy, pickBy } from 'es-toolkit';
import type { Project } from '../../adapters/project/project.js';
import { namesRow } from '../../domain/base/ids.js';
import { clip } from '../../domain/base/text.js';
import { stopOf } from '../../domain/row/record.js';
import type { SeriesRecord } from '../../domain/series/state.js';
import { awaitsClosing } from '../../domain/wave/landing/candidates.js';
import { judgeShown, namedBy } from '../../domain/wave/landing/requests.js';
import { updateOf } from '../../domain/wave/row-update.js';
import type { LandControl } from '../../domain/wave/signals.js';
import { boardOf, candidatesOf, isLive, type Spine } from '../../domain/wave/spine.js';
import { withRows } from '../../history/journals/spine.js';
import { findRow, readSpines } from '../../history/waves/registry.js';
import { findSeries, wavesOf } from '../read/series.js';
import { asWave, readOpenWave, requireAccepted } from '../read/wave-or-series.js';
import { refuseIf } from '../session/requests.js';
import { withServer } from '../session/service.js';
import { decide } from './decide.js';
import { type Sent, sendRequest } from './signal.js';

export interface Controlled extends Sent {
  /** The rows that a watch was told to land. */
  rows?: string[];
}

/** Lands the rows of a wave, of a campaign's or a war room's latest wave, or of all the waves of a watch. */
export async function land(project: Project, name: string | undefined, asked: LandControl): Promise<Controlled> {
  const series = await withServer(project, (client) => findSeries(client, project, name));
  return series?.state.watch ? landWatch(project, series, asked) : landWave(project, name, asked);
}

/** Lands the rows that are ready now, wave by wave, and none that a person has yet to see. */
async function landWatch(project: Project, watch: SeriesRecord, asked: LandControl): Promise<Controlled> {
  const { name } = watch.identity;
  const spines = await withServer(project, (client) => wavesOf(client, project, watch));
  const ready = spines.flatMap(({ wave, rows, terminated }) =>
    rows.flatMap(({ spec, record }) =>
      (record.state === 'pr-created' || awaitsClosing(updateOf(record))) && !terminated
        ? { wave: wave.name, id: spec.id }
        : [],
    ),
  );
  const unready = asked.rows?.find((typed) => !ready.some(({ id }) => namesRow(typed, id)));
  refuseIf(unready && `${name} has no row "${clip(unready, 80)}" that is ready to land.`);
  const chosen = ready.filter(({ id }) => asked.rows?.some((typed) => namesRow(typed, id)) ?? true);
  let applied = true;
  for (const [wave, own] of Object.entries(groupBy(chosen, (row) => row.wave))) {
    const rows = own.map(({ id }) => id);
    const shown = asked.shown && (pickBy(asked.shown, (_, id) => rows.includes(id)) as Record<string, string>);
    const sent = await landWave(project, wave, { ...asked, rows, shown });
    applied &&= sent.applied;
  }
  return { wave: name, action: 'land', applied, rows: chosen.map(({ id }) => id) };
}

async function landWave(project: Project, name: string | undefined, asked: LandControl): Promise<Sent> {
  const found = await readOpenWave(project, name);
  const request = { ...asked, rows: asked.rows?.map((id) => findRow(found, id).spec.id) };
  requireAccepted(found, request);
  await requireLandedBase(project, found);
  const spine = request.overComments ? await releaseOpposed(project, found, request) : found;
  return sendRequest(project, asWave(spine), 'control', withCommits(spine, request));
}

/** A wave of a range holds the commits of the one before, and landing it first would merge those unasked. */
async function requireLandedBase(project: Project, { wave, settings }: Spine): Promise<void> {
  if (!settings?.after) return;
  const open = await withServer(project, (client) => readSpines(client, project, 'open'));
  const base = open.find(({ rows }) =>
    rows.some((row) => row.record.delivery?.pr?.url === settings.after && isLive(row)),
  );
  refuseIf(base && `Wave ${wave.name} is built on one that has not landed. First run: wave land ${base.wave.name}`);
}

/** Releases the rows that stopped because someone requested changes on their PRs. Returns the wave as it is then. */
async function releaseOpposed(project: Project, spine: Spine, request: LandControl): Promise<Spine> {
  const opposed = spine.rows.filter(
    ({ spec, record }) =>
      (request.rows?.includes(spec.id) ?? true) && stopOf(record)?.reason === 'changes-requested-on-pr',
  );
  if (opposed.length === 0) return spine;
  const reason = 'To land over the comments';
  for (const { spec, record } of opposed)
    await decide(project, spine.wave.name, spec.id, { action: 'release', reason, stopId: stopOf(record)?.id });
  return withServer(project, (client) => withRows(client, spine));
}

/** The request, with the commits that its yes is for. The wave may not have heard of the latest of them yet. */
function withCommits(spine: Spine, request: LandControl): LandControl {
  const board = boardOf(spine);
  const candidates = candidatesOf(spine, board);
  const { shown, seen } = request;
  if (!shown) return { ...request, seen: seen ?? candidates.agree(namedBy(request, board)).seen };
  refuseIf(judgeShown(shown, board, candidates));
  return { ...request, rows: Object.keys(shown) };
}
