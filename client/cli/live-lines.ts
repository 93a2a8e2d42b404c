import { printable } from '../../domain/base/text.js';
import { clipToWidth } from './render/columns.js';
import { terminal, withOverlay } from './terminal.js';

const FRAME_MS = 250;
const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export const canRedraw = (): boolean => Boolean(terminal().stderr.isTTY) && process.env.TERM !== 'dumb';

export const spinner = (): string => FRAMES.charAt(Math.floor(performance.now() / FRAME_MS) % FRAMES.length);

/** Keeps some lines up to date below all else that the work prints, each cut to the terminal's width. */
export async function withLiveLines<T>(lines: () => string[] | Promise<string[]>, work: () => Promise<T>): Promise<T> {
  const { createLogUpdate } = await import('log-update');
  const { stderr } = terminal();
  // A terminal that has been given no size reports 0 rows and columns, on which log-update would draw nothing.
  const screen = { isTTY: true, rows: 0, columns: 0, write: (text: string) => stderr.write(text) };
  const draw = createLogUpdate(screen as unknown as NodeJS.WritableStream, { showCursor: true });
  const overlay = { isHidden: false, erase: draw.clear };
  async function redraw(): Promise<void> {
    const shown = await lines();
    if (overlay.isHidden) return;
    screen.rows = stderr.rows || 24;
    screen.columns = stderr.columns || 80;
    // Left to itself, log-update rewrites only the lines that differ, and loses those below an inserted line.
    draw.clear();
    draw(shown.map((line) => clipToWidth(printable(line), screen.columns)).join('\n'));
  }
  const ticker = setInterval(redraw, FRAME_MS);
  try {
    return await withOverlay(overlay, work);
  } finally {
    clearInterval(ticker);
    overlay.isHidden = true;
    draw.clear();
  }
}
