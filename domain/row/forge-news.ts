import type { LandingNews } from './delivery.js';
import type { RowEntry } from './entries.js';
import type { RowRecord } from './record.js';

/** Such news needs no agent. It leaves the row delivered, and only says whether its landing goes on. */
export function entryOnNews({ landing }: RowRecord, news: LandingNews): RowEntry {
  if (news.kind === 'opposed') return { type: 'turn-ended', held: news.why, basis: news.basis };
  if (news.kind !== 'ejected') return { type: 'turn-ended', held: null };
  const held = `The merge queue put it out: ${news.text}. Land it again, or tell its Worker.`;
  return { type: 'turn-ended', held, under: landing.held?.under };
}
