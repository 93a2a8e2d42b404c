import type { Actor, IssueEvent, Provenance } from '../../../domain/series/watch/vouching.js';
import { authorOf, ENDED, type Linear, type LinearUser, type Nodes, type Page } from './api.js';

/** Changes that are close in time share an entry. */
interface Entry {
  createdAt: string;
  updatedAt: string;
  actor: LinearUser;
  botActor: object | null;
  addedLabels: { name: string }[] | null;
  toTitle: string | null;
  updatedDescription: boolean | null;
  descriptionUpdatedBy: LinearUser[] | null;
  fromState: { type: string } | null;
}

interface Issue {
  url: string;
  createdAt: string;
  creator: LinearUser;
  labels: Nodes<{ name: string }>;
  history: Page<Entry>;
}

export async function linearProvenance(linear: Linear, teamId: string, id: string): Promise<Provenance> {
  const [issue, team] = await Promise.all([linear.ask<Issue>('history', { id }), linear.members(teamId)]);
  const { nodes, pageInfo } = issue.history;
  const later = pageInfo.hasNextPage
    ? await linear.everyNode<Entry>('history', { id, after: pageInfo.endCursor }, 'history')
    : [];
  const actorOf = (user: LinearUser): Actor => {
    const { author, canWrite } = authorOf(user, team);
    return { by: author, canWrite: canWrite && !user?.app };
  };
  const labelling = (user: LinearUser, at: string, labels: { name: string }[]): IssueEvent[] =>
    labels.map(({ name }) => ({ ...actorOf(user), at: Date.parse(at), did: 'label', label: name }));

  const events = [...nodes, ...later].flatMap((entry): IssueEvent[] => {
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
  // A label that the issue was made with has no entry. A label that was added later has a later event as well.
  const first = labelling(issue.creator, issue.createdAt, issue.labels.nodes);
  const author = actorOf(issue.creator);
  // Anyone in the workspace can edit an issue, and Linear leaves the first edits out of its history.
  return {
    url: issue.url,
    author,
    events: [...first, ...events],
    isOpenToOutsiders: true,
    hidesTheirEdits: !author.canWrite,
  };
}
