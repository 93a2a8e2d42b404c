import { qualityOf } from '../../domain/trace/quality.js';
import type { Timeline } from '../../domain/trace/timeline.js';
import type { Spine } from '../../domain/wave/spine.js';
import { statusOf, type WaveStatus } from '../../domain/wave/status.js';
import { duration, headline, stateInWords } from '../../domain/wave/wording.js';
import { drawGraph } from './graph.js';
import { html, type Markup, section } from './html.js';
import {
  costSection,
  decisionsSection,
  disclosuresSection,
  rowsSection,
  timeOf,
  trainSection,
  verdictsSection,
} from './records.js';
import { STYLE } from './style.js';
import { drawTimeline } from './timeline.js';

function figures(spine: Spine, { rows }: WaveStatus): Markup {
  const { firstPassApprovalRate: firstPass, runs, agentSeconds, costUsd, costKnown } = qualityOf(spine);
  const delivered = rows.filter(({ state }) => state === 'pr-created' || state === 'landed');
  const shown = {
    Delivered: `${delivered.length} of ${rows.length}`,
    'First-pass approval': firstPass === null ? '–' : `${Math.round(firstPass * 100)}%`,
    'Agent runs': runs,
    'Agent time': duration(agentSeconds),
    Decisions: spine.rows.flatMap(({ view }) => view.rulings).length,
    Cost: costKnown || costUsd > 0 ? `${costKnown ? '' : 'over '}$${costUsd.toFixed(2)}` : 'unknown',
  };
  return html`<dl class="figures">${Object.entries(shown).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** One page with no script, whose own policy forbids it to load anything. */
export function renderReport(spine: Spine, timeline: Timeline, now: number): string {
  const status = statusOf(spine, now);
  const standings = new Map(status.rows.map((row) => [row.id, stateInWords(row, status)]));
  // Under `integrate`, shared files order no row.
  const specs = spine.rows.map(({ spec }) => (spine.settings?.flags.integrate ? { ...spec, overlaps: [] } : spec));
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Wave ${status.name}</title>
<style>${STYLE}</style>
<main>
  <h1>${status.title}</h1>
  <p class="quiet">Wave ${status.name} · ${headline(status)} · as of ${timeOf(now)}</p>
  ${status.fault && html`<p class="bad text">${status.fault}</p>`}
  ${figures(spine, status)}
  ${section('Timeline', drawTimeline(timeline))}
  ${section('Dependencies', drawGraph(specs, standings, timeline.criticalPath))}
  ${rowsSection(status)}
  ${trainSection(status)}
  ${verdictsSection(spine)}
  ${decisionsSection(spine)}
  ${disclosuresSection(status)}
  ${costSection(spine)}
</main>
</html>
`.source;
}
