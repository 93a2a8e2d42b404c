// Records where each seal was first seen. Anyone can copy a sealed payload out of a history, so only its first use
// counts.

import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { shortDigest } from '../../adapters/system/digest.js';
import { hasCode } from '../../adapters/system/records.js';

interface Page {
  bytesRead: number;
  entries: Map<string, string>;
}

const MOST_PAGES_IN_MEMORY = 2000;
/** An entry is `NAME VALUE;`. An entry that a full disk cut short has no `;`, and is passed over. */
const ENTRY = /^(\S+) (\S+);$/gm;

/** A file for each workflow id. Processes only append to it, and a name's first entry holds, so it needs no lock. */
export class SealLedger {
  private readonly pages = new Map<string, Page>();

  constructor(private readonly folder: string) {}

  private fileOf(workflowId: string): string {
    return join(this.folder, shortDigest(workflowId));
  }

  /** A workflow's entries, with what any process has added since the last reading. */
  entriesOf(workflowId: string): ReadonlyMap<string, string> {
    if (this.pages.size > MOST_PAGES_IN_MEMORY) this.pages.clear();
    const page = this.pages.get(workflowId) ?? { bytesRead: 0, entries: new Map() };
    this.pages.set(workflowId, page);
    let file: number;
    try {
      file = openSync(this.fileOf(workflowId), 'r');
    } catch (error) {
      if (hasCode(error, 'ENOENT')) return page.entries;
      throw error;
    }
    try {
      const added = Buffer.alloc(Math.max(0, fstatSync(file).size - page.bytesRead));
      const text = added.toString('latin1', 0, readSync(file, added, { position: page.bytesRead }));
      for (const [, name, value] of text.matchAll(ENTRY)) if (!page.entries.has(name)) page.entries.set(name, value);
      page.bytesRead += text.lastIndexOf(';') + 1;
    } finally {
      closeSync(file);
    }
    return page.entries;
  }

  lookUp(workflowId: string, name: string): string | undefined {
    return this.pages.get(workflowId)?.entries.get(name) ?? this.entriesOf(workflowId).get(name);
  }

  /** Whether the name has this value, which it is given if it has none. */
  claim(workflowId: string, name: string, value: string): boolean {
    if (this.lookUp(workflowId, name) === undefined) {
      try {
        mkdirSync(this.folder, { recursive: true, mode: 0o700 });
        appendFileSync(this.fileOf(workflowId), `\n${name} ${value};`, { mode: 0o600 });
      } catch (error) {
        // A wave must stay readable on a full disk, where the server takes no new event either.
        if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
        this.pages.get(workflowId)?.entries.set(name, value);
      }
    }
    return this.lookUp(workflowId, name) === value;
  }
}
