import { blocks, fence, inline } from '../../base/markdown.js';
import { byteLength, clip, listed, oneLine } from '../../base/text.js';
import { advisedAction, decisionSignal } from '../../row/advice.js';
import { currentStep } from '../../row/moves.js';
import type { RowRecord } from '../../row/record.js';
import type { RowSpec } from '../../task/plan-row.js';
import { humanQuestions } from '../../wave/coordination/records.js';
import type { Board } from '../../wave/row-update.js';
import { type RowUpdate, updateOf } from '../../wave/row-update.js';
import { holdOf } from '../../wave/scheduling.js';
import type { WaveView } from '../../wave/view.js';

/** Cuts a text to the 200 bytes that Temporal allows in a summary. */
export function summaryLine(text: string): string {
  const characters = [...oneLine(text).slice(0, 190)];
  while (byteLength(inline(characters.join(''))) > 190) characters.pop();
  return inline(characters.join(''));
}

/** Where a row's workflow is. */
export interface WorkflowAddress {
  namespace: string;
  workflowId: string;
}

/** What a row asks of a person, with the signal that answers it. The wave's page links to the row's. */
export function openQuestion(spec: RowSpec, update: RowUpdate, elsewhere?: WorkflowAddress): string | null {
  const { stop } = update;
  const gate = update.phase === 'due' && !update.started && !update.released ? spec.gate : null;
  if (!stop && !gate) return null;
  const action = stop ? advisedAction(stop) : 'approve';
  const others = stop?.options.filter((other) => other !== action) ?? [];
  const page = elsewhere && `/namespaces/${elsewhere.namespace}/workflows/${encodeURIComponent(elsewhere.workflowId)}`;
  const where = page ? `Open [row ${inline(spec.id)}](${page}). There, choose` : 'Choose';
  const alternatives = listed(
    others.map((other) => `\`${other}\``),
    'or',
  );
  return blocks(
    `### ${inline(spec.id)} needs you: ${inline(spec.title)}`,
    inline(stop ? stop.question : `It waits for: ${gate?.act}`),
    update.review && inline(update.review),
    `${where} **More Actions → Send a Signal**, and send \`decide\` with this data${alternatives && ` (the action may also be ${alternatives})`}:`,
    fence(decisionSignal(action, stop?.id), 'json'),
  );
}

/** The text of a row's page. It shows the last refusal, since the Web UI never says what became of a signal. */
export function rowDetails(spec: RowSpec, row: RowRecord): string {
  const refusal = row.receipts.at(-1)?.refusal;
  return blocks(
    refusal && `**The last decision was refused:** ${inline(refusal)}`,
    openQuestion(spec, updateOf(row)) ??
      [row.state, currentStep(row), `iteration ${row.round.number}`].filter(Boolean).join(', '),
  );
}

/** A row's state in the words of `wave status`, as far as the wave's workflow knows it. */
function stateInWords(update: RowUpdate | undefined): string {
  if (update?.nothingToDo) return 'nothing to do';
  if (update?.phase === 'dropped' || update?.state === 'landed') return update.state;
  // A row that waits for approval before it lands counts as delivered.
  if (update?.stop) return 'needs you';
  return { due: 'waiting', working: 'working', stopped: 'needs you', delivered: 'ready' }[update?.phase ?? 'due'];
}

/** Padding for a table's cells, which the Web UI gives none. */
const GAP = '\u2003';

export function boardTable(board: Board): string {
  const rows = board.rows.map((row) => {
    const hold = holdOf(row, board);
    const waitsFor = hold ? ` for ${hold.on === 'rows' ? listed(hold.ids) : 'you'}` : '';
    return [row.id, row.title, stateInWords(board.updates.get(row.id)) + waitsFor];
  });
  const line = (cells: string[]): string => `| ${cells.map(inline).join(`${GAP} | `)} |`;
  return [line(['Row', 'Title', 'State']), '|:--|:--|:--|', ...rows.map(line)].join('\n');
}

/** What concerns the whole wave: a refusal, a pause, and its agents' questions. */
export function waveRemarks({ receipts, paused, records }: WaveView): string {
  const refusal = receipts.at(-1)?.refusal;
  const resume = `Send \`control\` with this data to go on:\n\n${fence(JSON.stringify({ action: 'resume' }), 'json')}`;
  return blocks(
    refusal && `**The last request was refused:** ${inline(refusal)}`,
    paused && `**It is paused.** ${resume}`,
    ...humanQuestions(records).map(
      ({ agent, summary }) =>
        `**${inline(agent)} asks:** ${inline(clip(summary, 500))} Answer with \`wave feedback respond\`.`,
    ),
  );
}
