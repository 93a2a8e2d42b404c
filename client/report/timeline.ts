import { type TimeScale, timeScaleOf } from '../../domain/trace/time-scale.js';
import { isWork, type Span, type Timeline } from '../../domain/trace/timeline.js';
import { duration } from '../../domain/wave/wording.js';
import { html, type Markup } from './html.js';

const ROLE_COLOURS = ['#2f6bdf', '#0d8a7c', '#8450d6', '#b85c14', '#4f7f1c', '#0b7fab', '#a8408f', '#6b6455'];
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200, 86_400];
const MOST_TICKS = 10;
/** The share of the lane that one letter takes, at the page's full width. */
const LETTER = 0.0075;

const percent = (share: number): string => `${(share * 100).toFixed(3)}%`;

function placed({ positionOf }: TimeScale, { from, to }: Pick<Span, 'from' | 'to'>): string {
  return `left:${percent(positionOf(from))};width:${percent(positionOf(to) - positionOf(from))}`;
}

function axis(start: number, scale: TimeScale): Markup {
  const step = 1000 * (TICK_SECONDS.find((seconds) => seconds * 1000 * MOST_TICKS >= scale.width) ?? 604_800);
  const ticks = scale.stretches.flatMap(({ from, to }) => {
    const first = start + Math.ceil((from - start) / step) * step;
    // The last one must leave room for its label.
    const length = Math.max(0, Math.ceil((to - first - scale.width * 0.04) / step));
    return Array.from({ length }, (_, index) => first + index * step);
  });
  return html`<div class="axis">
    ${ticks.map((at) => html`<div class="tick" style="left:${percent(scale.positionOf(at))}">${elapsed(at - start, step)}</div>`)}
    ${scale.pauses.map((pause) => html`<div class="pause" style="${placed(scale, pause)}">${duration((pause.to - pause.from) / 1000)} idle</div>`)}
  </div>`;
}

/** As on a stopwatch, since rounded minutes would give neighbouring ticks one label. */
function elapsed(milliseconds: number, step: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (step >= 60_000) return duration(seconds).replace(/^60 s$/, '1 min');
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const padded = (amount: number): string => String(amount).padStart(2, '0');
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

function bar(span: Span, scale: TimeScale, colours: ReadonlyMap<string, string | undefined>): Markup {
  const { kind, label, iteration, from, to } = span;
  const works = isWork(span);
  const fits = scale.positionOf(to) - scale.positionOf(from) > LETTER * (label.length + 1);
  const title = `${works ? label : `waiting: ${label}`}, iteration ${iteration}, ${duration((to - from) / 1000)}`;
  const style = `${placed(scale, span)}${kind === 'agent' ? `;background:${colours.get(label)}` : ''}`;
  return html`<div class="span of-${kind}" style="${style}" title="${title}">${works && fits && label}</div>`;
}

export function drawTimeline(timeline: Timeline): Markup {
  const { tracks, criticalPath } = timeline;
  const spans = tracks.flatMap((track) => track.spans).sort((a, b) => a.from - b.from);
  if (!spans.length) return html`<p class="quiet">No row has started.</p>`;
  const scale = timeScaleOf(timeline);
  const roles = new Set(spans.flatMap(({ kind, label }) => (kind === 'agent' ? label : [])));
  const colours = new Map([...roles].map((role, index) => [role, ROLE_COLOURS[index % ROLE_COLOURS.length]]));
  const others = { step: "Wave's own steps", person: 'waiting for a person', wait: 'waiting for a service' };
  const lanes = tracks.map(
    ({ spec, spans: own }) => html`<div class="track ${criticalPath.includes(spec.id) && 'critical'}">
      <div class="name" title="${spec.title}"><b>${spec.id}</b> ${spec.title}</div>
      <div class="lane">${own.map((span) => bar(span, scale, colours))}</div>
    </div>`,
  );
  return html`<div class="scroll"><div class="timeline">${axis(timeline.from, scale)}<div class="track"></div>${lanes}</div></div>
    <div class="legend">
      ${[...colours].map(([role, colour]) => html`<span><i style="background:${colour}"></i>${role}</span>`)}
      ${Object.entries(others).map(([kind, text]) => spans.some((span) => span.kind === kind) && html`<span><i class="of-${kind}"></i>${text}</span>`)}
      ${criticalPath.length > 0 && html`<span>Critical path: <b>${criticalPath.join(' → ')}</b></span>`}
    </div>`;
}
