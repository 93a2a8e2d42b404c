import { isWork, type Timeline } from './timeline.js';

export interface Stretch {
  from: number;
  to: number;
}

export interface TimeScale {
  /** From 0 to 1. */
  positionOf(time: number): number;
  /** Where nothing worked for so long that it is drawn shorter than it was. */
  pauses: Stretch[];
  /** The times between the pauses. */
  stretches: Stretch[];
  /** The milliseconds that the whole width stands for, outside the pauses. */
  width: number;
}

/** The most that a pause may take of the time that was worked. */
const LONGEST_PAUSE = 0.12;

function idleStretches({ from, to, tracks }: Timeline): Stretch[] {
  const work = tracks.flatMap(({ spans }) => spans.filter(isWork));
  const idle: Stretch[] = [];
  let busyUntil = from;
  for (const span of [...work.sort((a, b) => a.from - b.from), { from: to, to }]) {
    if (span.from > busyUntil) idle.push({ from: busyUntil, to: span.from });
    busyUntil = Math.max(busyUntil, span.to);
  }
  return idle;
}

/** Maps times to positions, and shortens long pauses, since a night's wait would leave no room to draw the work. */
export function timeScaleOf(timeline: Timeline): TimeScale {
  const { from, to } = timeline;
  const idle = idleStretches(timeline);
  const worked = idle.reduce((rest, stretch) => rest - (stretch.to - stretch.from), to - from);
  const drawn = Math.max(1, worked * LONGEST_PAUSE);
  const pauses = idle.filter((stretch) => stretch.to - stretch.from > 2 * drawn);
  const offsetOf = (time: number): number =>
    pauses.reduce((offset, pause) => {
      const length = pause.to - pause.from;
      return offset - Math.min(Math.max(time - pause.from, 0), length) * (1 - drawn / length);
    }, time - from);
  const width = Math.max(1, offsetOf(to));
  const stretches = [{ to: from }, ...pauses].map((before, index) => ({
    from: before.to,
    to: pauses[index]?.from ?? to,
  }));
  return { positionOf: (time) => offsetOf(time) / width, pauses, stretches, width };
}
