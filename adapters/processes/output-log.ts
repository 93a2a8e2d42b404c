import { closeSync, openSync, writeSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { mask } from '../../domain/base/redaction.js';
import { retryWhileDiskIsFull } from '../system/disk.js';

// The limits are in characters. A program that prints in a loop must not fill the disk.
const KEPT_START = 2 ** 26;
const KEPT_END = 2 ** 20;
const LONGEST_LINE = 2 ** 22;
const LONGEST_SECRET = 2 ** 13;

/** A program's stdout and stderr in one file, redacted. It writes whole lines, so no secret or event is cut in two. */
export class OutputLog {
  private readonly file: number;
  private readonly unfinished = new Map<Readable, string>();
  private written = 0;
  private overflow = '';
  /** Output that a full disk has not taken yet. The program goes on meanwhile. */
  private readonly unwritten: Buffer[] = [];

  constructor(
    path: string,
    private readonly secrets: () => string[],
  ) {
    this.file = openSync(path, 'a', 0o600);
  }

  /** Resolves when the stream closes. */
  record(stream: Readable, onOutput: () => void): Promise<void> {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      onOutput();
      const cut = chunk.lastIndexOf('\n') + 1;
      let rest = this.unfinished.get(stream) ?? '';
      if (cut > 0) this.write(mask(rest + chunk.slice(0, cut), this.secrets()));
      rest = cut > 0 ? chunk.slice(cut) : rest + chunk;
      if (rest.length > LONGEST_LINE) {
        const masked = mask(rest, this.secrets());
        this.write(masked.slice(0, -LONGEST_SECRET));
        rest = masked.slice(-LONGEST_SECRET);
      }
      this.unfinished.set(stream, rest);
    });
    return new Promise((resolve) => stream.on('close', resolve).on('error', () => resolve()));
  }

  /** Writes the rest, waiting for disk space if need be: the output may hold a result that is paid for. */
  async finish(): Promise<void> {
    for (const rest of this.unfinished.values()) if (rest) this.write(`${mask(rest, this.secrets())}\n`);
    if (this.overflow.length > KEPT_END) this.append('\n[Wave left out some of this long output]\n');
    this.append(this.overflow.slice(-KEPT_END));
    await retryWhileDiskIsFull(() => this.flush()).catch(() => {});
    closeSync(this.file);
  }

  private flush(): void {
    for (let [next] = this.unwritten; next; [next] = this.unwritten) {
      const taken = writeSync(this.file, next);
      if (taken === next.length) this.unwritten.shift();
      else this.unwritten[0] = next.subarray(taken);
    }
  }

  private append(text: string): void {
    if (text) this.unwritten.push(Buffer.from(text));
    try {
      this.flush();
    } catch {
      // The disk is full. The next line, or `finish`, tries again.
    }
  }

  private write(text: string): void {
    if (this.written < KEPT_START) {
      this.append(text);
      this.written += text.length;
      return;
    }
    this.overflow += text;
    if (this.overflow.length > 4 * KEPT_END) this.overflow = this.overflow.slice(-2 * KEPT_END);
  }
}
