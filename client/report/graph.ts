import type { RowSpec } from '../../domain/plan/row.js';
import { clip, count, oneLine } from '../../domain/text.js';
import { html, type Markup, toneOf } from './html.js';

const BOX = { width: 196, height: 46 };
const STRIDE = { x: 260, y: 60 };
const MARGIN = 2;
/** With more rows than this, those that touch no other are left out. */
const FEW_ROWS = 8;

interface Point {
  x: number;
  y: number;
}

const before = ({ waitsOn, overlaps }: RowSpec): string[] => [...waitsOn, ...overlaps];

/** A row stands one column after its last predecessor, and no higher than its first. Rows come in merge order. */
function layOut(rows: readonly RowSpec[]): Map<string, Point> {
  const places = new Map<string, Point>();
  const nextFree = new Map<number, number>();
  for (const row of rows) {
    const earlier = before(row).flatMap((id) => places.get(id) ?? []);
    const x = Math.max(MARGIN, ...earlier.map((place) => place.x + STRIDE.x));
    const y = Math.max(nextFree.get(x) ?? MARGIN, earlier.length ? Math.min(...earlier.map((place) => place.y)) : 0);
    nextFree.set(x, y + STRIDE.y);
    places.set(row.id, { x, y });
  }
  return places;
}

/** An edge that skips a column runs between the boxes, not behind them. */
function curve(from: Point, to: Point): string {
  const bend = (STRIDE.x - BOX.width) / 2;
  const swing = (a: Point, b: Point): string => `C${a.x + bend},${a.y} ${b.x - bend},${b.y} ${b.x},${b.y}`;
  const start = { x: from.x + BOX.width, y: from.y + BOX.height / 2 };
  const end = { x: to.x - 2, y: to.y + BOX.height / 2 };
  if (to.x - from.x <= STRIDE.x) return `M${start.x},${start.y} ${swing(start, end)}`;
  const y = from.y + (BOX.height + STRIDE.y) / 2;
  const [enter, leave] = [
    { x: from.x + STRIDE.x, y },
    { x: to.x - 2 * bend, y },
  ];
  return `M${start.x},${start.y} ${swing(start, enter)} H${leave.x} ${swing(leave, end)}`;
}

export function drawGraph(all: readonly RowSpec[], standings: ReadonlyMap<string, string>, path: string[]): Markup {
  const linked = new Set(all.flatMap((row) => (before(row).length ? [row.id, ...before(row)] : [])));
  if (!linked.size) return html`<p class="quiet">No row waits on another.</p>`;
  const rows = all.length > FEW_ROWS ? all.filter(({ id }) => linked.has(id)) : all;
  const places = layOut(rows);
  const edges = rows.flatMap((row) =>
    before(row).map((id) => {
      const [from, to] = [places.get(id), places.get(row.id)];
      const critical = path.includes(id) && path[path.indexOf(id) + 1] === row.id;
      const kind = `edge${critical ? ' critical' : ''}${row.waitsOn.includes(id) ? '' : ' overlap'}`;
      return from && to && html`<path class="${kind}" d="${curve(from, to)}" marker-end="url(#arrow)"/>`;
    }),
  );
  const boxes = rows.map(({ id, title }) => {
    const { x, y } = places.get(id) as Point;
    const stateInWords = standings.get(id) ?? '';
    return html`<g class="${path.includes(id) && 'critical'}" transform="translate(${x} ${y})"><title>${id}: ${title}</title>
      <rect width="${BOX.width}" height="${BOX.height}" rx="8"/>
      <text x="12" y="19" font-weight="700">${clip(id, 14)}</text>
      <text x="${BOX.width - 12}" y="19" text-anchor="end" class="${toneOf(stateInWords)}">${stateInWords}</text>
      <text x="12" y="36" class="quiet">${clip(oneLine(title), 25)}</text></g>`;
  });
  const width = Math.max(...[...places.values()].map(({ x }) => x)) + BOX.width + MARGIN;
  const height = Math.max(...[...places.values()].map(({ y }) => y)) + STRIDE.y;
  const notes = [
    rows.some(({ overlaps }) => overlaps.length) && 'A dashed arrow joins rows that share files.',
    rows.length < all.length && `Not drawn: ${count(all.length - rows.length, 'independent row')}.`,
  ];
  return html`<div class="scroll"><svg width="${width}" height="${height}" role="img" aria-label="Which row waits on which">
    <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0,0 8,4 0,8z"/></marker>
    ${edges}${boxes}</svg></div>${notes.map((note) => note && html`<p class="quiet">${note}</p>`)}`;
}
