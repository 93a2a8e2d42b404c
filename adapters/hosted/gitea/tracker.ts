import { WaveError } from '../../../domain/base/errors.js';
import type { Provenance } from '../../../domain/series/watch/vouching.js';
import type { NewTask } from '../../../domain/task/plan-row.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import type { Conversations } from '../forge/conversations.js';
import type { ForgeAddress } from '../forge/forge.js';
import { nullOn } from '../http/refusal.js';
import { ForgeTracker, type Label, rungOf } from '../tracker/forge-tracker.js';
import { hasLabel, type IssueComment, type TrackedIssue, type Tracker } from '../tracker/tracker.js';
import { type Authored, authorOf, Gitea, isBot } from './api.js';
import { giteaProvenance } from './provenance.js';
import { giteaConversations } from './remarks.js';

interface StoredLabel {
  id: number;
  name: string;
}

interface Issue {
  number: number;
  title: string;
  body: string;
  state: 'open' | 'closed';
  labels: StoredLabel[] | null;
  comments: number;
  milestone: { id: number } | null;
  updated_at: string;
  pull_request: { merged: boolean } | null;
  repository: { full_name: string };
}

function tracked(id: string, issue: Issue): TrackedIssue {
  const labels = (issue.labels ?? []).map(({ name }) => name);
  return {
    id,
    title: issue.title,
    body: issue.body,
    state: issue.state === 'open' ? 'open' : issue.pull_request?.merged === false ? 'dropped' : 'done',
    isPullRequest: Boolean(issue.pull_request),
    labels,
    rung: rungOf(labels),
    updatedAt: Date.parse(issue.updated_at),
    mayHaveComments: issue.comments > 0,
    mayHaveBlockers: true,
  };
}

export class GiteaTracker extends ForgeTracker implements Tracker {
  readonly conversations: Conversations;
  private readonly gitea: Gitea;

  constructor(address: ForgeAddress) {
    super(address);
    this.gitea = new Gitea(address);
    this.conversations = giteaConversations(this.gitea);
  }

  async preflight(): Promise<void> {
    if (!(await this.gitea.writableRepository()).has_issues)
      throw new WaveError(`${this.name} has issues switched off.`);
    // A token's scope for issues is apart from that for the repository.
    await this.gitea.call('GET', '/labels?limit=1');
  }

  /** For a label that it does not know, Gitea lists every issue. */
  async labelled(labels: string): Promise<TrackedIssue[]> {
    const issues = await this.gitea.everyPage<Issue>('/issues', { labels, state: 'open', type: 'issues' });
    return issues.map((issue) => tracked(String(issue.number), issue));
  }

  /** It lists every issue for a milestone that it does not know, and takes a comma for a list. So the id is sent. */
  async inMilestone(name: string): Promise<TrackedIssue[]> {
    const milestones = await this.gitea.everyPage<{ id: number; title: string }>('/milestones', { state: 'all' });
    const id = milestones.find(({ title }) => hasLabel([title], name))?.id;
    if (id === undefined) return [];
    const issues = await this.gitea.everyPage<Issue>('/issues', {
      // A bare number would first be taken for the name of another milestone, such as a sprint's.
      milestones: `+${id}`,
      state: 'open',
      type: 'issues',
    });
    return issues.filter(({ milestone }) => milestone?.id === id).map((issue) => tracked(String(issue.number), issue));
  }

  async read(id: string): Promise<TrackedIssue | null> {
    const { repo, number } = this.locate(id);
    const found = await this.gitea.api.call<Issue>('GET', `/repos/${repo}/issues/${number}`).catch(nullOn(404));
    return found && tracked(id, found);
  }

  /** A repository can have dependencies switched off. */
  async blockers({ id }: TrackedIssue): Promise<string[]> {
    const issues = await this.gitea.everyPage<Issue>(`/issues/${id}/dependencies`).catch(nullOn(404));
    return (issues ?? []).map(({ repository, number }) => this.idIn(repository.full_name, number));
  }

  provenance({ id }: TrackedIssue): Promise<Provenance> {
    return giteaProvenance(this.gitea, id);
  }

  /** This list has no pages. */
  async comments({ id }: TrackedIssue): Promise<IssueComment[]> {
    type Written = Authored & { id: number; body: string; created_at: string; updated_at: string };
    const comments = await this.gitea.call<Written[]>('GET', `/issues/${id}/comments`);
    return Promise.all(
      comments.map(async (one) => ({
        id: String(one.id),
        author: authorOf(one),
        body: one.body,
        byCollaborator: !isBot(one) && (await this.gitea.isByWriter(one)),
      })),
    );
  }

  async editComment(id: string, body: string): Promise<void> {
    await this.gitea.call('PATCH', `/issues/comments/${id}`, { body });
  }

  async deleteComment(id: string): Promise<void> {
    await this.gitea.call('DELETE', `/issues/comments/${id}`).catch(nullOn(404));
  }

  async create({ title, body }: NewTask): Promise<string> {
    return String((await this.gitea.call<{ number: number }>('POST', '/issues', { title, body })).number);
  }

  async setBody({ id }: TrackedIssue, body: string): Promise<void> {
    await this.gitea.call('PATCH', `/issues/${id}`, { body });
  }

  protected async addLabel({ id }: TrackedIssue, label: Label): Promise<void> {
    // Gitea makes a second label of the same name without a word, and drops an unknown one likewise.
    const stored = await oneAtATime(`labels:${this.name}`, async () => {
      const found = (await this.gitea.everyPage<StoredLabel>('/labels')).find(({ name }) =>
        hasLabel([name], label.name),
      );
      return found ?? this.gitea.call<StoredLabel>('POST', '/labels', label);
    });
    await this.gitea.call('POST', `/issues/${id}/labels`, { labels: [stored.id] });
  }

  protected async removeLabel({ id }: TrackedIssue, name: string): Promise<void> {
    for (const label of await this.gitea.call<StoredLabel[]>('GET', `/issues/${id}/labels`))
      if (hasLabel([label.name], name)) await this.gitea.call('DELETE', `/issues/${id}/labels/${label.id}`);
  }

  async close({ id }: TrackedIssue): Promise<void> {
    await this.gitea.call('PATCH', `/issues/${id}`, { state: 'closed' });
  }
}
