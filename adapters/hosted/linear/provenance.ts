import type { Actor, IssueEvent, Provenance } from '../../../domain/series/watch/vouching.js';
import { ENDED, type Linear, type Nodes, type Page } from './api.js';

/** Null for an integration, or for someone who wrote in from outside. */
type User = { id: string; displayName: string; guest: boolean; app: boolean; isMe: boolean } | null;

/** Changes that are close in time share an entry. */
interface Entry {
  createdAt: string;
  updatedAt: string;
  actor: User;
  botActor: object | null;
  addedLabels: { name: string }[] | null;
  toTitle: string | null;
  updatedDescription: boolean | null;
  descriptionUpdatedBy: User[] | null;
  fromState: { type: string } | null;
}

interface Issue {
  url: string;
  createdAt: string;
  creator: User;
  labels: Nodes<{ name: string }>;
  history: Page<Entry>;
}

export async function linearProvenance(linear: Linear, teamId: string, id: string): Promise<Provenance> {
  const [issue, team] = await Promise.all([linear.ask<Issue>('history', { id }), linear.members(teamId)]);
  const entries = await linear.everyPage(async (after) =>
    after ? (await linear.ask<Issue>('history', { id, after })).history : issue.history,
  );
  const actorOf = (user: User): Actor => ({
    by: user?.displayName ?? 'someone outside',
    canWrite: user !== null && !user.guest && !user.app && team.has(user.id),
  });
  const labelling = (user: User, at: string, labels: { name: string }[]): IssueEvent[] =>
    labels.map(({ name }) => ({ ...actorOf(user), at: Date.parse(at), did: 'label', label: name }));

  const events = entries.flatMap((entry): IssueEvent[] => {
    const actor = entry.botActor ? null : entry.actor;
    const at = Date.parse(entry.updatedAt);
    const writers = entry.descriptionUpdatedBy?.length ? entry.descriptionUpdatedBy : [actor];
    const editors = [...(entry.updatedDescription ? writers : []), ...(entry.toTitle ? [actor] : [])];
    return [
      ...labelling(actor, entry.createdAt, entry.addedLabels ?? []),
      // Wave edits too, and its key may be an app's.
      ...editors.map(
        (editor): IssueEvent => ({ ...actorOf(editor), ...(editor?.isMe && { canWrite: true }), at, did: 'edit' }),
      ),
      ...(ENDED[entry.fromState?.type ?? ''] ? [{ ...actorOf(actor), at, did: 'reopen' as const }] : []),
    ];
  });
  // A label that the issue was made with has no entry. One that was added later has a later event as well.
  const first = labelling(issue.creator, issue.createdAt, issue.labels.nodes);
  const author = actorOf(issue.creator);
  // Anyone in the workspace can edit it, and Linear leaves an issue's first edits out of its history.
  return {
    url: issue.url,
    author,
    events: [...first, ...events],
    isOpenToOutsiders: true,
    hidesTheirEdits: !author.canWrite,
  };
}
