import { abridged, type Printer } from './printer.js';

/** The end of a message holds its result. */
const KEPT = 2 ** 20;
const LONGEST_SHOWN = 2 ** 16;
const MOST_MARKERS = 200;

/** Joins the chunks of the agent's messages. It prints whole lines, since a secret can lie across two chunks. */
export class Messages {
  /** The latest message of this turn, and its latest chunk. */
  last = '';
  lastChunk = '';
  /** The latest lines that may be a role's markers. */
  said: string[] = [];
  /** Whether no tool call has followed the latest message. */
  isOpen = false;
  private unprinted = '';

  constructor(private readonly printer: Printer) {}

  add(chunk: string): void {
    if (!chunk) return;
    this.last = (this.isOpen ? this.last : '') + chunk;
    if (this.last.length > 2 * KEPT) this.last = abridged(this.last, 2 * KEPT - 2 ** 18);
    this.lastChunk = abridged(chunk, 4000);
    this.isOpen = true;
    const cut = chunk.lastIndexOf('\n');
    if (cut >= 0) this.print(this.unprinted + chunk.slice(0, cut));
    this.unprinted = cut >= 0 ? chunk.slice(cut + 1) : this.unprinted + chunk;
    if (this.unprinted.length > 2 * LONGEST_SHOWN) this.unprinted = abridged(this.unprinted, LONGEST_SHOWN);
  }

  /** Ends the message, as a tool call or the turn's end does. */
  close(): void {
    this.print(this.unprinted);
    this.unprinted = '';
    this.isOpen = false;
  }

  beginTurn(): void {
    this.last = '';
    this.lastChunk = '';
  }

  private print(lines: string): void {
    const text = abridged(lines, LONGEST_SHOWN);
    if (!text.trim() || !this.printer.show('text', text)) return;
    const marked = text.match(/^.{0,5}\[\w+-[\w-]+\].*/gm);
    if (marked) this.said = [...this.said, ...marked].slice(-MOST_MARKERS);
  }
}
