import type { Review, Run } from '../../domain/row/ledger.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { spendingOf, type WaveStatus } from '../../domain/wave/status.js';
import { detail, duration, money, stateInWords, trainRemarks } from '../../domain/wave/wording.js';
import { badge, type Content, html, type Markup, section, table } from './html.js';

const text = (words: string | null | undefined): Markup => html`<span class="text">${words}</span>`;
const bold = (words: string): Markup => html`<b>${words}</b>`;

export const timeOf = (at: number): string => `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export function rowsSection(status: WaveStatus): Markup {
  const rows = status.rows.map((row) => {
    const words = row.stop?.question ?? detail(row, status);
    const linked = !row.stop && row.pr && /^https?:\/\//.test(row.pr) && words.includes(row.pr);
    return [
      bold(row.id),
      text(row.title),
      badge(stateInWords(row, status)),
      linked ? html`<a href="${row.pr}" rel="noreferrer">${words}</a>` : text(words),
      row.iteration,
      money(row) || '–',
    ];
  });
  return section('Rows', [
    table(['Row', 'Title', 'State', 'Detail', 'Iteration', 'Cost'], rows),
    status.next.map((command) => html`<p><span class="quiet">Next:</span> <code>${command}</code></p>`),
  ]);
}

/** Each train's rows, in the order in which they land. */
export function trainSection(status: WaveStatus): Content {
  const trains = status.trains
    .filter(({ rows }) => rows.length > 0)
    .map(({ repo, state, rows }) => html`<p>${repo && bold(repo)} ${badge(state)} ${text(rows.join(' → '))}</p>`);
  const remarks = trainRemarks(status).map((remark) => html`<p>${text(remark)}</p>`);
  return status.trains.length > 0 && section('Train', [trains, remarks]);
}

function verdictOf({ spec }: SpineRow, { iteration, verdict, criteria, checks }: Review): Markup {
  const grades = verdict.criteria.map(({ number, met, evidence }) => [
    text(`${number}. ${criteria[number - 1] ?? ''}`),
    badge(met),
    text(evidence),
  ]);
  return html`<details ${verdict.verdict !== 'approve' && 'open'}>
    <summary><b>${spec.id}</b> ${badge(verdict.verdict)} ${spec.title} <span class="quiet">· iteration ${iteration}</span></summary>
    <p>${text(verdict.summary)}</p>
    ${verdict.findings.map((finding) => html`<p>${badge(finding.severity)} <code>${finding.file}</code> ${text(finding.text)}</p>`)}
    ${verdict.questions.map(({ question }) => html`<p>${badge('question')} ${text(question)}</p>`)}
    ${checks.map(({ command, result }) => html`<p>${badge(result)} <code>${command}</code></p>`)}
    ${grades.length > 0 && table(['Criterion', 'Grade', 'Evidence'], grades)}
  </details>`;
}

export function verdictsSection({ rows }: Spine): Content {
  const verdicts = rows.flatMap((row) => row.view.reviews.map((review) => verdictOf(row, review)));
  return verdicts.length > 0 && section('Verdicts', verdicts);
}

export function decisionsSection({ rows }: Spine): Content {
  const decisions = rows
    .flatMap(({ spec, view }) => view.rulings.map((ruling) => ({ ...ruling, spec })))
    .sort((a, b) => a.at - b.at)
    .map(({ spec, action, stop, text: reason, by, at }) => [
      bold(spec.id),
      text(stop?.question ?? (action === 'release' ? spec.gate?.act : '')),
      badge(action),
      text(reason),
      by,
      timeOf(at),
    ]);
  return (
    decisions.length > 0 &&
    section('Decisions', table(['Row', 'Question', 'Decision', 'Reason', 'By', 'When'], decisions))
  );
}

export function disclosuresSection({ disclosures }: WaveStatus): Content {
  const rows = disclosures.map((item) => [
    bold(item.ref),
    item.source,
    text(item.text),
    item.disposition === 'open' ? badge('open') : text(item.disposition),
  ]);
  return rows.length > 0 && section('Disclosures', table(['Ref', 'From', 'Text', 'Disposition'], rows));
}

export function costSection({ rows }: Spine): Content {
  const groups = new Map<string, Run[]>();
  for (const run of rows.flatMap(({ view }) => view.runs)) {
    const key = JSON.stringify([run.role, run.agent.executor, run.agent.model ?? '–']);
    groups.set(key, [...(groups.get(key) ?? []), run]);
  }
  const lines = [...groups].map(([key, runs]) => {
    const { tokens, costKnown, costUsd } = spendingOf(runs);
    return [
      ...(JSON.parse(key) as string[]),
      runs.length,
      duration(runs.reduce((total, run) => total + (run.endedAt ?? run.startedAt) - run.startedAt, 0) / 1000),
      tokens.input.toLocaleString('en'),
      tokens.output.toLocaleString('en'),
      costKnown ? `$${costUsd.toFixed(2)}` : costUsd > 0 ? `over $${costUsd.toFixed(2)}` : 'unknown',
    ];
  });
  const header = ['Role', 'Executor', 'Model', 'Runs', 'Time', 'Tokens in', 'Tokens out', 'Cost'];
  return lines.length > 0 && section('Cost', table(header, lines));
}
