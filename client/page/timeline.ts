import { type Stretch, type TimeScale, timeScaleOf } from '../../domain/views/trace/time-scale.js';
import { isWork, type Timeline } from '../../domain/views/trace/timeline.js';
import { duration } from '../../domain/views/wording.js';
import type { Extent, TimelineChart } from './model.js';

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200, 86_400];
const MOST_TICKS = 10;

function extentOf({ positionOf }: TimeScale, { from, to }: Stretch): Extent {
  return { left: positionOf(from), width: positionOf(to) - positionOf(from) };
}

/** A tick's label. Short steps read as on a stopwatch, since rounded minutes would give neighbouring ticks one label. */
function elapsed(milliseconds: number, step: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (step >= 60_000) return duration(seconds).replace(/^60 s$/, '1 min');
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const padded = (amount: number): string => String(amount).padStart(2, '0');
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

function ticksOf(start: number, scale: TimeScale): TimelineChart['ticks'] {
  const step = 1000 * (TICK_SECONDS.find((seconds) => seconds * 1000 * MOST_TICKS >= scale.width) ?? 604_800);
  const times = scale.stretches.flatMap(({ from, to }) => {
    const first = start + Math.ceil((from - start) / step) * step;
    // The last tick must leave room for its label.
    const length = Math.max(0, Math.ceil((to - first - scale.width * 0.04) / step));
    return Array.from({ length }, (_, index) => first + index * step);
  });
  return times.map((at) => ({ left: scale.positionOf(at), label: elapsed(at - start, step) }));
}

export function chartOf(timeline: Timeline): TimelineChart {
  const scale = timeScaleOf(timeline);
  const spans = timeline.tracks.flatMap((track) => track.spans).sort((a, b) => a.from - b.from);
  const tracks = timeline.tracks.map(({ spec: { id, title }, spans: own }) => ({
    id,
    title,
    bars: own.map((span) => {
      const what = isWork(span) ? span.label : `waiting for ${span.kind === 'person' ? 'a person' : span.label}`;
      const about = `${what}, round ${span.iteration}, ${duration((span.to - span.from) / 1000)}`;
      return { ...extentOf(scale, span), kind: span.kind, label: isWork(span) ? span.label : '', title: about };
    }),
  }));
  return {
    tracks,
    ticks: ticksOf(timeline.from, scale),
    pauses: scale.pauses.map((pause) => ({
      ...extentOf(scale, pause),
      label: `${duration((pause.to - pause.from) / 1000)} idle`,
    })),
    roles: [...new Set(spans.flatMap(({ kind, label }) => (kind === 'agent' ? label : [])))],
  };
}
