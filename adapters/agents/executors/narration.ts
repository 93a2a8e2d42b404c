import { clip, oneLine } from '../../../domain/base/text.js';

const SHOWN_LINES = 5;
const WIDTH = 200;
const SUBJECTS = ['command', 'file_path', 'filePath', 'pattern', 'path', 'url', 'query', 'summary', 'description'];

/** A tool call in one line: `$ npm test`, or `Edit: src/cart.ts`. */
export function narrateCall(tool: string, input: Record<string, unknown> = {}): string {
  const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string');
  const label = tool.toLowerCase() === 'bash' ? '$' : `${tool}:`;
  return clip(oneLine(subject ? `${label} ${subject}` : tool), WIDTH);
}

/** The first lines of a tool's output, indented under its call. */
export function narrateOutput(output: string | undefined): string[] {
  const lines = output?.trim() ? output.trimEnd().split('\n') : [];
  const shown = lines.slice(0, SHOWN_LINES).map((line) => `    ${clip(line, WIDTH)}`);
  return lines.length > SHOWN_LINES ? [...shown, `    … ${lines.length - SHOWN_LINES} more`] : shown;
}
