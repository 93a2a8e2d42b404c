import { defused } from '../../base/defuse.js';
import { blocks, inline, section, table, textList } from '../../base/markdown.js';
import { clip } from '../../base/text.js';
import { isCarried } from '../../task/stages.js';
import { GATE_NAMES } from '../../wave/closure/gates.js';
import type { Spine } from '../../wave/spine.js';
import { describeRecord } from './coordination.js';
import { pullRequestFactsOf } from './pull-request.js';
import { unfoldedFacts } from './pull-request-body.js';

/** What a wave file's one PR says of the agents whose work it carries. */
export function carriedWork({ rows, view, settings }: Spine): string {
  const carried = rows.filter(({ spec }) => isCarried(spec));
  const lines = carried.map(({ spec, record: row }) => {
    const report = row.reports.at(-1)?.report;
    const result =
      row.reviews.at(-1)?.verdict.verdict ?? report?.verdict ?? report?.integration?.state ?? report?.docClosure?.state;
    return [`${spec.id}: ${spec.title}`, spec.part?.role ?? '', result ?? '', clip(report?.summary ?? '', 300)];
  });
  const answered = view.records.filter(({ escalated, response }) => escalated && response);
  const reviewed = carried.filter(({ record: row }) => row.reviews.length > 0 || row.disclosures.length > 0);
  return defused(
    blocks(
      table(['Agent', 'Role', 'Result', 'Summary'], lines),
      `Every closure gate passed: ${GATE_NAMES.join(', ')}.`,
      settings?.after && `It is built on ${inline(settings.after)}, which must land first.`,
      section('Answers from people', textList(answered.map(describeRecord))),
      ...reviewed.map(({ spec, record: row }) =>
        blocks(`# ${inline(spec.id)}`, unfoldedFacts(pullRequestFactsOf(spec, row))),
      ),
    ),
  );
}
