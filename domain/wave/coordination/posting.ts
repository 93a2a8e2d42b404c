import { namesRow } from '../../base/ids.js';
import { listed } from '../../base/text.js';
import type { RowSpec } from '../../task/plan-row.js';
import type { CoordinationRecord, Post } from './records.js';
import { isOpen } from './records.js';

/** Keeps a wave's history bounded, whatever its agents post. */
export const MOST_POSTS = 1000;

const ASKING = ['request', 'clarification-request', 'blocker', 'human-escalation', 'human-feedback'];
const ANSWERING = ['decision', 'evidence', 'handoff', 'resolved-by-policy', 'orchestrator-guidance'];

export interface Posting {
  post: Post;
  records: readonly CoordinationRecord[];
  rows: readonly RowSpec[];
  now: number;
}

function withStatus(record: CoordinationRecord, status: CoordinationRecord['status'], now: number): CoordinationRecord {
  const acknowledgedAt = record.acknowledgedAt ?? (status === 'open' ? null : now);
  return { ...record, status, acknowledgedAt, resolvedAt: isOpen({ status }) ? null : (record.resolvedAt ?? now) };
}

export const resolved = (record: CoordinationRecord, response: string, now: number): CoordinationRecord => ({
  ...withStatus(record, 'resolved', now),
  response,
});

/** Why the wave must refuse a post, or null. */
export function judgePost({ post, records, rows }: Posting): string | null {
  const known = records.find(({ id }) => id === post.id);
  if (!known && (!post.kind || !post.summary))
    return post.id && !post.kind ? `There is no record "${post.id}".` : 'A new record needs --kind and --summary.';
  const missing = post.dependsOn?.find((id) => !records.some((record) => record.id === id));
  if (missing) return `There is no record "${missing}".`;
  const stranger = post.targets?.find(
    (target) => target.startsWith('agent:') && !rows.some(({ id }) => namesRow(target.slice(6), id)),
  );
  if (stranger) return `There is no ${stranger} in this wave. It has ${listed(rows.slice(0, 30).map(({ id }) => id))}.`;
  if (post.response !== undefined && known && !isOpen(known)) return `${known.id} is already ${known.status}.`;
  // Silence is never consent, and neither is an agent's word for a person's.
  if (known?.escalated && isOpen(known) && post.response === undefined) return `${known.id} waits for a person.`;
  return null;
}

/** The records that a post makes or changes. */
export function applyPost({ post, records, rows, now }: Posting): CoordinationRecord[] {
  const { requestId: _, response, ...fields } = post;
  const known = records.find(({ id }) => id === post.id);
  if (known && response !== undefined) return [resolved(known, `${post.agent}: ${response}`, now)];
  const rowOf = (target: string): string | undefined => rows.find(({ id }) => namesRow(target.slice(6), id))?.id;
  const targets = post.targets?.map((target) => (target.startsWith('agent:') ? `agent:${rowOf(target)}` : target));
  if (known) {
    const answer = post.agent !== known.agent && post.status && !isOpen({ status: post.status });
    const changed = answer
      ? { response: `${post.agent}: ${post.summary ?? post.status}` }
      : { summary: post.summary ?? known.summary };
    return [
      withStatus({ ...known, ...changed, detail: post.detail ?? known.detail }, post.status ?? known.status, now),
    ];
  }

  const kind = fields.kind ?? 'claim';
  let number = records.length + 1;
  while (records.some(({ id }) => id === `R${number}`)) number += 1;
  const record: CoordinationRecord = {
    id: fields.id ?? `R${number}`,
    kind,
    agent: post.agent,
    status: fields.status ?? (ASKING.includes(kind) ? 'open' : 'closed'),
    summary: fields.summary ?? '',
    detail: fields.detail ?? '',
    targets: targets ?? [],
    dependsOn: fields.dependsOn ?? [],
    assignee: null,
    routes: [],
    escalated: kind === 'human-escalation' || kind === 'human-feedback',
    response: null,
    createdAt: now,
    routedAt: null,
    acknowledgedAt: null,
    resolvedAt: null,
  };
  const answered = records.filter((other) => record.dependsOn.includes(other.id) && isOpen(other) && !other.escalated);
  if (ANSWERING.includes(kind))
    return [record, ...answered.map((other) => resolved(other, `${post.agent}: ${record.summary}`, now))];
  return [record, ...(kind === 'ack' ? answered.map((other) => withStatus(other, 'acknowledged', now)) : [])];
}
