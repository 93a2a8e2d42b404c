// Not every tracker records edits, so Wave notes an issue's text when it first sees it, and the last that was vouched for.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { checkoutHome } from '../../system/checkout-identity.js';
import { shortDigest } from '../../system/digest.js';
import { loadJson, saveJson } from '../../system/files.js';
import type { TrackedIssue, Tracker } from './tracker.js';

/** Times are the tracker's, in epoch milliseconds. */
interface TextRecord {
  digest: string;
  /** The issue has had its present title and body since this time, at the latest. */
  since: number;
  /** The last body that someone with write access stood for. */
  vouched?: { body: string; at: number };
}

const digestOf = ({ title, body }: TrackedIssue): string => shortDigest([title, body]);

/** What one checkout has seen of one issue. */
export class SeenText {
  private readonly file: string;

  constructor(
    root: string,
    private readonly tracker: Tracker,
    private readonly issue: TrackedIssue,
  ) {
    this.file = join(checkoutHome(root), 'issues', `${shortDigest(tracker.nameOf(issue.id))}.json`);
  }

  async note(): Promise<TextRecord> {
    const earlier = await loadJson<TextRecord>(this.file);
    if (earlier?.digest === digestOf(this.issue)) return earlier;
    const record = { ...earlier, digest: digestOf(this.issue), since: this.issue.updatedAt };
    await saveJson(this.file, record);
    return record;
  }

  async noteVouched(): Promise<void> {
    const { body, updatedAt: at } = this.issue;
    const record = await this.note();
    if (record.vouched?.body !== body) await saveJson(this.file, { ...record, vouched: { body, at } });
  }

  /** Wave's own edit leaves a text as trusted, or as doubtful, as it was. */
  async setBody(body: string): Promise<void> {
    const { issue } = this;
    const earlier = await loadJson<TextRecord>(this.file);
    await this.tracker.setBody?.(issue, body);
    if (earlier?.digest !== digestOf(issue)) return;
    const vouched = earlier.vouched?.body === issue.body ? { ...earlier.vouched, body } : earlier.vouched;
    await saveJson(this.file, { ...earlier, digest: digestOf({ ...issue, body }), vouched });
  }

  forget(): Promise<void> {
    return rm(this.file, { force: true });
  }
}
