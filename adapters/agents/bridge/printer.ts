import type { BridgeEvent } from './contract.js';

/** Past about 64 million characters, the run's log takes nothing until the run ends, and a budget could see no cost. */
const MOST_SHOWN = 2 ** 24;
const PULSE_MS = 500;

/** Both ends of a long text. It is cut only at white space, since half a secret would escape its mask. */
export function abridged(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const [head, tail] = [text.slice(0, limit / 2), text.slice(-limit / 2)];
  const wholeWords = head.slice(0, Math.max(0, head.lastIndexOf(' '), head.lastIndexOf('\n')));
  // Joining copies the pieces, which would otherwise keep the whole text in memory.
  return [wholeWords, '…', tail.replace(/^\S*/, '')].join(' ');
}

/** The bridge's output. However much the agent sends, little is printed. */
export class Printer {
  private shown = 0;
  private lastAt = 0;

  /** For an event on which the run's outcome or cost depends. */
  print(event: BridgeEvent): void {
    this.write(JSON.stringify(event));
  }

  /** For an event that only a person reads. Returns whether it was printed. */
  show(type: 'text' | 'call' | 'output' | 'note', text: string): boolean {
    return this.shown < MOST_SHOWN && this.showLine(JSON.stringify({ type, text }));
  }

  note(text: string): void {
    this.show('note', text);
  }

  /** A line of the agent's own logging. It is indented if it could pass for an event. */
  stray(text: string): void {
    if (this.shown >= MOST_SHOWN) this.pulse();
    else if (text.trim()) this.showLine(abridged(text, 4000).replace(/^\{/, ' {'));
  }

  pulse(): void {
    if (performance.now() - this.lastAt > PULSE_MS) this.print({ type: 'pulse' });
  }

  private showLine(line: string): true {
    this.write(line);
    this.shown += line.length;
    if (this.shown >= MOST_SHOWN) this.print({ type: 'note', text: 'The rest of this long output is left out.' });
    return true;
  }

  private write(line: string): void {
    this.lastAt = performance.now();
    process.stdout.write(`${line}\n`);
  }
}
