import { setCurrentDetails, workflowInfo } from '@temporalio/workflow';
import { rowId } from '../../domain/base/ids.js';
import { blocks } from '../../domain/base/markdown.js';
import { boardTable, openQuestion, waveRemarks } from '../../domain/views/documents/web-ui.js';
import { humanQuestions } from '../../domain/wave/coordination/rules.js';
import { showNeedsPerson } from '../common/journal.js';
import type { WaveRun } from './wave-run.js';

/** Puts the wave's open questions and its table of rows on its page in Temporal's Web UI. */
export function showInWebUi({ wave, view, board }: WaveRun): void {
  const questions = board.rows.flatMap((spec) => {
    const update = board.updates.get(spec.id);
    const page = { namespace: workflowInfo().namespace, workflowId: rowId(wave.project, wave.name, spec.id) };
    return (update && openQuestion(spec, update, page)) ?? [];
  });
  setCurrentDetails(blocks(...questions, waveRemarks(view), boardTable(board)));
  showNeedsPerson(wave, questions.length + humanQuestions(view.records).length > 0);
}
