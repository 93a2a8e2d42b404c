import type { Actor, IssueEvent, Provenance } from '../../../domain/series/watch/vouching.js';
import { type Authored, authorOf, type Gitea, isBot } from './api.js';

interface TimelineEntry extends Authored {
  type: string;
  body: string;
  created_at: string;
  label: { name: string } | null;
}

/** The API has no record of edits to a body. */
export async function giteaProvenance(gitea: Gitea, id: string): Promise<Provenance> {
  const [issue, timeline, rights] = await Promise.all([
    gitea.call<Authored & { html_url: string }>('GET', `/issues/${id}`),
    // Asked for no page, Gitea gives the whole timeline.
    gitea.call<TimelineEntry[] | null>('GET', `/issues/${id}/timeline`),
    gitea.rights(),
  ]);
  const actorOf = async (one: Authored): Promise<Actor> => ({
    by: authorOf(one),
    canWrite: !isBot(one) && (await rights.canWrite(authorOf(one))),
  });
  const events: IssueEvent[] = [];
  for (const entry of timeline ?? []) {
    const { type, body, created_at, label } = entry;
    const act = async (): Promise<Actor & { at: number }> => ({
      ...(await actorOf(entry)),
      at: Date.parse(created_at),
    });
    // The body is "1" where a label was added, and empty where one was removed.
    if (type === 'label' && label && body === '1') events.push({ ...(await act()), did: 'label', label: label.name });
    if (type === 'reopen') events.push({ ...(await act()), did: 'reopen' });
    if (type === 'change_title') events.push({ ...(await act()), did: 'edit' });
  }
  const author = await actorOf(issue);
  const isOpen = !author.canWrite || rights.outsidersCanEdit;
  return {
    url: issue.html_url,
    author,
    events,
    isOpenToOutsiders: isOpen,
    hidesTheirEdits: isOpen,
    doubt: rights.doubt,
  };
}
