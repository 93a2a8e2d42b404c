import { blocks, inline, section, table, textList } from '../../base/markdown.js';
import { isCarried } from '../../task/stages.js';
import { gateFaults } from '../../wave/closure/gates.js';
import type { CoordinationRecord, Ticket } from '../../wave/coordination/records.js';
import { isOpen } from '../../wave/coordination/records.js';
import { boardOf, type Spine } from '../../wave/spine.js';
import type { WaveView } from '../../wave/view.js';
import { waveFolder } from './paths.js';
import type { ProjectionFile } from './sidecars.js';

const MOST_SHARED = 30;

export interface Inbox {
  /** What the agent must act on. */
  assigned: CoordinationRecord[];
  /** What the agent posted, or was sent. */
  own: CoordinationRecord[];
  /** The latest of what was said to everyone. */
  shared: CoordinationRecord[];
  tickets: Ticket[];
}

export function inboxOf({ records, tickets }: Pick<WaveView, 'records' | 'tickets'>, agent: string): Inbox {
  const assigned = records.filter((record) => record.assignee === agent && isOpen(record));
  const rest = records.filter((record) => !assigned.includes(record));
  const own = rest.filter(
    (record) => record.agent === agent || record.targets.includes(`agent:${agent}`) || record.routes.includes(agent),
  );
  const shared = rest.filter(
    (record) => !own.includes(record) && (record.targets.length === 0 || record.response !== null),
  );
  return {
    assigned,
    own: own.slice(-MOST_SHARED),
    shared: shared.slice(-MOST_SHARED),
    tickets: tickets.filter(isOpen),
  };
}

export function describeRecord({
  id,
  kind,
  agent,
  status,
  assignee,
  summary,
  detail,
  response,
}: CoordinationRecord): string {
  const said = [summary, detail, response && `Answer: ${response}`].filter(Boolean).join(' · ');
  return `${id} (${kind} from ${agent}${assignee ? ` to ${assignee}` : ''}, ${status}): ${said}`;
}

export function describeTicket({
  id,
  required,
  requesterLane,
  requesterWave,
  ownerLane,
  ownerWave,
  status,
  summary,
}: Ticket): string {
  const side = (lane: string, wave: number | null): string => (wave === null ? lane : `${lane} wave ${wave}`);
  return `${id} (${required ? 'required' : 'optional'}, ${status}): ${side(requesterLane, requesterWave)} needs from ${side(ownerLane, ownerWave)}: ${summary}`;
}

const part = (title: string, lines: string[]): string => section(title, textList(lines));

export function renderInbox({ assigned, own, shared, tickets }: Inbox): string {
  return blocks(
    part('For you to act on', assigned.map(describeRecord)),
    part('Yours', own.map(describeRecord)),
    part('For everyone', shared.map(describeRecord)),
    part('Between lanes', tickets.map(describeTicket)),
  );
}

export function renderBoard(name: string, { records, tickets }: WaveView): string {
  const body = blocks(part('Records', records.map(describeRecord)), part('Between lanes', tickets.map(describeTicket)));
  return blocks(`# Board of ${inline(name)}`, body || 'Nothing has been posted.');
}

/** The board, shared summary, ledger, docs queue and inboxes. None for a wave that has no use for them. */
export function coordinationDocuments(spine: Spine): ProjectionFile[] {
  const { view, wave, rows } = spine;
  if (wave.source.kind !== 'wave-file' && view.records.length === 0) return [];
  const last = rows.map(({ spec, record: row }) => ({ spec, row, report: row.reports.at(-1)?.report }));
  const open = view.records.filter(isOpen);
  const faults = gateFaults(boardOf(spine)).map(
    ({ gate, owner, finding }) => `${gate}${owner ? `, ${owner}` : ''}: ${finding}`,
  );
  const ledger = last.map(({ spec, row, report }) => [
    spec.id,
    spec.part?.role ?? 'worker',
    row.state,
    report?.proof?.state ?? '',
    open
      .filter(({ assignee }) => assignee === spec.id)
      .map(({ id }) => id)
      .join(', '),
  ]);
  const deltas = last.flatMap(({ spec, report }) =>
    report?.docDelta && report.docDelta.state !== 'none'
      ? [[spec.id, report.docDelta.state, report.docDelta.paths.join(', ')]]
      : [],
  );
  const texts: Record<string, string> = {
    board: renderBoard(wave.name, view),
    'shared-summary': blocks(
      '# Shared summary',
      part(
        'Reports',
        last.flatMap(({ spec, report }) => (report ? `${spec.id}: ${report.summary}` : [])),
      ),
      part('Open', open.map(describeRecord)),
      part('Failing gates', faults),
    ),
    ledger: blocks('# Ledger', table(['Agent', 'Role', 'State', 'Proof', 'Open tasks'], ledger)),
    'docs-queue': blocks('# Docs queue', deltas.length ? table(['Agent', 'Impact', 'Paths'], deltas) : 'Nothing.'),
  };
  for (const { spec } of rows.filter(({ spec }) => !spec.part || isCarried(spec)))
    texts[`inboxes/${spec.id}`] = blocks(`# Inbox of ${spec.id}`, renderInbox(inboxOf(view, spec.id)) || 'Nothing.');
  return Object.entries(texts).map(([name, text]) => ({
    path: `${waveFolder(wave.name)}/coordination/${name}.md`,
    text: `${text}\n`,
  }));
}
