import type { IssueEvent, Provenance } from '../../domain/watch/vouching.js';
import type { Gitea, GiteaUser } from '../forges/gitea-api.js';

interface TimelineEntry {
  type: string;
  body: string;
  created_at: string;
  user: GiteaUser | null;
  label: { name: string } | null;
}

/** The API has no record of edits to a body, which only its author and those who may write can make. */
export async function giteaProvenance(gitea: Gitea, id: string): Promise<Provenance> {
  const [issue, timeline, writers] = await Promise.all([
    gitea.call<{ html_url: string; user: GiteaUser }>('GET', `/issues/${id}`),
    // Asked for no page, it gives them all.
    gitea.call<TimelineEntry[] | null>('GET', `/issues/${id}/timeline`),
    gitea.writers(),
  ]);
  const events = (timeline ?? []).flatMap(({ type, body, created_at, user, label }): IssueEvent | [] => {
    const by = user?.login ?? 'Ghost';
    const act = { by, canWrite: writers.has(by), at: Date.parse(created_at) };
    // The body is "1" where a label was added, and empty where one was removed.
    if (type === 'label') return label && body === '1' ? { ...act, did: 'label', label: label.name } : [];
    if (type === 'reopen') return { ...act, did: 'reopen' };
    return type === 'change_title' ? { ...act, did: 'edit' } : [];
  });
  return { url: issue.html_url, isOutsiders: !writers.has(issue.user.login), events, listsEveryEdit: false };
}
