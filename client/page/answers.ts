import { basename, join } from 'node:path';
import { lastAction } from '../../adapters/agents/transcript.js';
import type { Project } from '../../adapters/project/project.js';
import { describeLowDisk, lowDisk } from '../../adapters/system/disk.js';
import { waveHome } from '../../adapters/system/home.js';
import { shownWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { agentName } from '../../domain/agents/outcome.js';
import { UsageError } from '../../domain/base/errors.js';
import { clip, printable } from '../../domain/base/text.js';
import { openRun } from '../../domain/row/ledger.js';
import { statusOf } from '../../domain/views/status.js';
import { findRow } from '../../history/waves/registry.js';
import { rowLogs } from '../read/logs.js';
import { historiesOf } from '../read/trace.js';
import { refuseIf } from '../session/requests.js';
import type { Session } from '../session/service.js';
import { changesBetween } from './changes.js';
import { type Draft, draftsOf } from './drafts.js';
import { EMPTY_DRAFT, type Log, nameOfAsk, type Overview, type Range, type RowLine } from './model.js';
import { overviewOf } from './overview.js';
import type { Reader, Reading } from './reader.js';
import { recordsOf } from './records.js';
import { rowPageOf } from './row-page.js';

export interface Served {
  project: Project;
  session: Session;
  reader: Reader;
}

const MOST_LOG_LINES = 1500;

async function withLastAction({ root }: Project, { spines }: Reading, line: RowLine): Promise<RowLine> {
  const spine = line.group === 'running' && spines.find(({ wave }) => wave.name === line.wave);
  const run = spine && openRun(findRow(spine, line.id).record);
  if (!spine || !run) return line;
  const action = await lastAction(join(placeOf(root, { wave: line.wave, run: spine.run, row: line.id }).runs, run.key));
  return action ? { ...line, words: `${line.words}: ${action}` } : line;
}

function withDraftMark<Row extends { id: string }>(row: Row, drafts: Map<string, Draft> | undefined): Row {
  const { text, comments } = drafts?.get(row.id) ?? EMPTY_DRAFT;
  return { ...row, hasDraft: [text, ...comments.map((comment) => comment.text)].some((words) => words.trim()) };
}

async function overview({ project, session, reader }: Served): Promise<Overview> {
  const reading = await reader.read();
  const shown = overviewOf(reading, Date.now());
  const drafts = new Map(
    await Promise.all(shown.waves.map(async ({ name }) => [name, await draftsOf(project.root, name)] as const)),
  );
  const marked = <Row extends Pick<RowLine, 'wave' | 'id'>>(row: Row): Row => withDraftMark(row, drafts.get(row.wave));
  const disk = lowDisk([waveHome(), project.root]);
  return {
    waves: shown.waves.map((card) => ({ ...card, landable: card.landable.map(marked) })),
    asks: shown.asks.map((ask) => ({ ...ask, draft: drafts.get(ask.wave)?.get(nameOfAsk(ask)) })),
    rows: await Promise.all(shown.rows.map((line) => withLastAction(project, reading, marked(line)))),
    project: basename(project.root),
    frozenAt: null,
    lacksWorker: session.service.workerPid === null && shown.waves.some(({ ended }) => !ended),
    warnings: disk ? [describeLowDisk(disk)] : [],
  };
}

async function logs(project: Project, wave: string, row: string): Promise<Log[]> {
  const log = (title: string, lines: string[], running = false): Log => ({
    title,
    running,
    lines: lines.slice(-MOST_LOG_LINES).map(printable),
    omitted: Math.max(0, lines.length - MOST_LOG_LINES),
  });
  return (await rowLogs(project, wave, row)).flatMap(({ role, iteration, agent, end, lines, checks }) => [
    log(`Round ${iteration} · ${role} · ${agentName(agent)}`, lines, end === null),
    ...checks.map((check) => log(`Round ${iteration} · check · ${check.command}`, check.lines)),
  ]);
}

function commitIn(query: URLSearchParams, name: string): string {
  const commit = query.get(name) ?? '';
  refuseIf(/^[0-9a-f]{12,64}$/.test(commit) ? null : `"${name}" must be a commit's hash.`);
  return commit;
}

/** The value at one of the addresses in address.ts, or null. */
export async function answer(served: Served, path: string): Promise<object | null> {
  const { project, reader } = served;
  const [what = '', search] = path.split('?');
  if (what === 'overview') return overview(served);
  if (!['records', 'row', 'transcripts', 'changes'].includes(what)) return null;
  const query = new URLSearchParams(search);
  const [wave, id] = [query.get('wave') ?? '', query.get('row') ?? ''];
  if (what === 'row') reader.want(wave, id);
  // The others are read afresh below, or never change.
  const reading = what === 'row' ? await reader.read() : reader.latest();
  const spine = reading.spines.find((other) => other.wave.name === wave);
  if (!spine) throw new UsageError(`This page shows no wave "${clip(wave, 80)}".`);
  if (what === 'records') return recordsOf(await historiesOf(project, wave), Date.now());
  const row = findRow(spine, id);
  if (what === 'transcripts') return logs(project, wave, row.spec.id);
  const place = placeOf(project.root, { wave, run: spine.run, row: row.spec.id }, row.spec.repo);
  if (what === 'row') {
    const [page, drafts] = [
      rowPageOf(spine, statusOf(spine, Date.now()), row, reading),
      await draftsOf(project.root, wave),
    ];
    return {
      ...page,
      worktree: await shownWorktree(place),
      draft: drafts.get(page.id),
      landable: page.landable.map((other) => (other.id === page.id ? other : withDraftMark(other, drafts))),
    };
  }
  const whole = query.has('whole') ? query.getAll('whole') : undefined;
  const range = (from: string, to: string): Range => ({ from: commitIn(query, from), to: commitIn(query, to) });
  const since = query.has('sinceTo') ? range('sinceFrom', 'sinceTo') : undefined;
  return changesBetween(place.root, { ...range('from', 'to'), since, whole });
}
