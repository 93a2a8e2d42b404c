import { basename } from 'node:path';
import type { Project } from '../../adapters/project/project.js';
import { describeLowDisk, lowDisk } from '../../adapters/system/disk.js';
import { waveHome } from '../../adapters/system/home.js';
import { shownWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { placeOf, type RowPaths } from '../../adapters/worktrees/place/place.js';
import { agentName } from '../../domain/agents/outcome.js';
import { UsageError } from '../../domain/base/errors.js';
import { clip, printable } from '../../domain/base/text.js';
import { openRun } from '../../domain/row/ledger.js';
import { statusOf } from '../../domain/views/status.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { findRow } from '../../history/waves/registry.js';
import { currentAction, readRowLog } from '../read/logs.js';
import { historiesOf } from '../read/trace.js';
import { refuseIf } from '../session/requests.js';
import type { Session } from '../session/service.js';
import { changesBetween } from './changes.js';
import { type Draft, draftsOf } from './drafts.js';
import type { Changes, RowPage } from './model.js';
import { type DiffRange, EMPTY_DRAFT, type LogView, type Overview, questionKey, type RowLine } from './model.js';
import { overviewOf } from './overview.js';
import { pictureData } from './pictures.js';
import type { ShownWaves, WaveReader } from './reader.js';
import { recordsOf } from './records.js';
import { rowPageOf } from './rows.js';

export interface PageContext {
  project: Project;
  session: Session;
  reader: WaveReader;
}

const MOST_LOG_LINES = 1500;

const pathsOf = ({ root }: Project, { wave, run }: Spine, { spec }: SpineRow): RowPaths =>
  placeOf(root, { wave: wave.name, run, row: spec.id }, spec.repo);

async function withLastAction({ root }: Project, { spines }: ShownWaves, line: RowLine): Promise<RowLine> {
  const spine = line.group === 'running' && spines.find(({ wave }) => wave.name === line.wave);
  if (!spine) return line;
  const { runs } = placeOf(root, { wave: line.wave, run: spine.run, row: line.id });
  const action = await currentAction(runs, openRun(findRow(spine, line.id).record)?.key);
  return action ? { ...line, words: `${line.words}: ${action}` } : line;
}

function withDraftMark<Row extends { id: string }>(row: Row, drafts: Map<string, Draft> | undefined): Row {
  const { text, comments } = drafts?.get(row.id) ?? EMPTY_DRAFT;
  return { ...row, hasDraft: [text, ...comments.map((comment) => comment.text)].some((words) => words.trim()) };
}

async function overview({ project, session, reader }: PageContext): Promise<Overview> {
  const waves = await reader.read();
  const shown = overviewOf(waves, Date.now());
  const drafts = new Map(
    await Promise.all(shown.waves.map(async ({ name }) => [name, await draftsOf(project.root, name)] as const)),
  );
  const marked = <Row extends Pick<RowLine, 'wave' | 'id'>>(row: Row): Row => withDraftMark(row, drafts.get(row.wave));
  const disk = lowDisk([waveHome(), project.root]);
  return {
    waves: shown.waves.map((card) => ({ ...card, landable: card.landable.map(marked) })),
    asks: shown.asks.map((ask) => ({ ...ask, draft: drafts.get(ask.wave)?.get(questionKey(ask)) })),
    rows: await Promise.all(shown.rows.map((line) => withLastAction(project, waves, marked(line)))),
    project: basename(project.root),
    frozenAt: null,
    lacksWorker: session.service.workerPid === null && shown.waves.some(({ ended }) => !ended),
    warnings: disk ? [describeLowDisk(disk)] : [],
  };
}

async function logs(project: Project, wave: string, row: string): Promise<LogView[]> {
  const log = (title: string, lines: string[], running = false): LogView => ({
    title,
    running,
    lines: lines.slice(-MOST_LOG_LINES).map(printable),
    omitted: Math.max(0, lines.length - MOST_LOG_LINES),
  });
  let round = 1;
  return (await readRowLog(project, wave, row)).map((part) => {
    if (!('role' in part)) return log(`Round ${round} · ${part.kind} · ${part.command}`, part.lines, !part.hasEnded);
    round = part.iteration;
    return log(`Round ${round} · ${part.role} · ${agentName(part.agent)}`, part.lines, part.end === null);
  });
}

function commitIn(query: URLSearchParams, name: string): string {
  const commit = query.get(name) ?? '';
  refuseIf(/^[0-9a-f]{12,64}$/.test(commit) ? null : `"${name}" must be a commit's hash.`);
  return commit;
}

async function rowPage({ project, reader }: PageContext, spine: Spine, row: SpineRow): Promise<RowPage> {
  const page = rowPageOf(spine, statusOf(spine, Date.now()), row, reader.latest().series);
  const drafts = await draftsOf(project.root, page.wave);
  return {
    ...page,
    worktree: await shownWorktree(pathsOf(project, spine, row)),
    draft: drafts.get(page.id),
    landable: page.landable.map((other) => (other.id === page.id ? other : withDraftMark(other, drafts))),
  };
}

function changes(repository: string, query: URLSearchParams): Promise<Changes> {
  const whole = query.has('whole') ? query.getAll('whole') : undefined;
  const range = (from: string, to: string): DiffRange => ({ from: commitIn(query, from), to: commitIn(query, to) });
  const since = query.has('sinceTo') ? range('sinceFrom', 'sinceTo') : undefined;
  return changesBetween(repository, { ...range('from', 'to'), since, whole });
}

/** The value at one of the addresses in model.ts, or null. */
export async function answerQuery(context: PageContext, path: string): Promise<object | null> {
  const { project, reader } = context;
  const [what = '', search] = path.split('?');
  if (what === 'overview') return overview(context);
  if (!['records', 'row', 'transcripts', 'changes', 'picture'].includes(what)) return null;
  const query = new URLSearchParams(search);
  const [wave, id] = [query.get('wave') ?? '', query.get('row') ?? ''];
  if (what === 'row') reader.want(wave, id);
  // Only a row's view needs a fresh spine. Records and transcripts are read afresh below, and a diff never changes.
  const { spines } = what === 'row' ? await reader.read() : reader.latest();
  const spine = spines.find((other) => other.wave.name === wave);
  if (!spine) throw new UsageError(`This page shows no wave "${clip(wave, 80)}".`);
  if (what === 'records') return recordsOf(await historiesOf(project, wave), Date.now());
  const row = findRow(spine, id);
  if (what === 'picture') return pictureData(project.root, wave, row, query.get('file') ?? '');
  if (what === 'transcripts') return logs(project, wave, row.spec.id);
  return what === 'row' ? rowPage(context, spine, row) : changes(pathsOf(project, spine, row).root, query);
}
