import { count } from '../../domain/base/text.js';
import { predecessors } from '../../domain/task/order.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import type { DependencyLayout } from './model.js';

const BOX = { width: 196, height: 46 };
const STRIDE = { x: 260, y: 60 };
const MARGIN = 2;
/** In a wave with more rows than this, rows with no arrow are left out. */
const FEW_ROWS = 8;

interface Point {
  x: number;
  y: number;
}

/** A row stands one column after its last predecessor, and no higher than its first. Rows come in merge order. */
function layOut(rows: readonly RowSpec[]): Map<string, Point> {
  const places = new Map<string, Point>();
  const nextFree = new Map<number, number>();
  for (const row of rows) {
    const earlier = predecessors(row).flatMap((id) => places.get(id) ?? []);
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

/** Null if no row waits on another. */
export function graphOf(all: readonly RowSpec[], path: string[]): DependencyLayout | null {
  const linked = new Set(all.flatMap((row) => (predecessors(row).length ? [row.id, ...predecessors(row)] : [])));
  if (!linked.size) return null;
  const rows = all.length > FEW_ROWS ? all.filter(({ id }) => linked.has(id)) : all;
  const places = layOut(rows);
  const edges = rows.flatMap((row) =>
    predecessors(row).flatMap((id) => {
      const [from, to] = [places.get(id), places.get(row.id)];
      const critical = path.includes(id) && path[path.indexOf(id) + 1] === row.id;
      return from && to ? { path: curve(from, to), critical, overlap: !row.waitsOn.includes(id) } : [];
    }),
  );
  const boxes = [...places].map(([id, place]) => ({ id, ...place }));
  const notes = [
    ...(edges.some(({ overlap }) => overlap) ? ['A dashed arrow joins rows that share files.'] : []),
    ...(rows.length < all.length ? [`Not drawn: ${count(all.length - rows.length, 'independent row')}.`] : []),
  ];
  const width = Math.max(...boxes.map(({ x }) => x)) + BOX.width + MARGIN;
  return { width, height: Math.max(...boxes.map(({ y }) => y)) + STRIDE.y, box: BOX, boxes, edges, notes };
}
