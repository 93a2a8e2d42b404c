import { UsageError, WaveError } from '../../../domain/base/errors.js';
import { listed } from '../../../domain/base/text.js';
import type { StoreConfig } from '../../../domain/config/store.js';
import type { Provenance } from '../../../domain/series/watch/vouching.js';
import type { NewTask } from '../../../domain/task/plan-row.js';
import { oneAtATime } from '../../system/one-at-a-time.js';
import type { Conversations } from '../forge/conversations.js';
import type { Download } from '../http/download.js';
import {
  FLAG_LABEL,
  hasLabel,
  type IssueComment,
  type Rung,
  type TrackedIssue,
  type Tracker,
} from '../tracker/tracker.js';
import { ENDED, Linear, type Nodes, nullIfMissing } from './api.js';
import { linearComments, linearConversations } from './conversations.js';
import { linearProvenance } from './provenance.js';

interface State {
  id: string;
  name: string;
  type: string;
  position: number;
}

interface Team {
  id: string;
  key: string;
  states: Nodes<State>;
}

interface Label {
  name: string;
  parent: { name: string } | null;
}

interface Issue {
  identifier: string;
  title: string;
  description: string | null;
  updatedAt: string;
  state: Pick<State, 'name' | 'type'>;
  labels: Nodes<Label>;
  comments: Nodes<object>;
  inverseRelations: Nodes<object>;
}

const USUAL_STATES = { queued: 'Todo', inFlight: 'In Progress', inReview: 'In Review', unclaimTarget: 'Backlog' };
const STATE_OF = { queued: 'queued', 'in-flight': 'inFlight', 'in-review': 'inReview' } as const;

type StateKey = keyof typeof USUAL_STATES | 'doneState';

const isSame = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** A label in a group has only its leaf as its name. In Wave's two groups, the group says what the leaf means. */
const labelName = ({ name, parent }: Label): string =>
  parent && /^(risk|worker)$/i.test(parent.name) && !name.includes('/') ? `${parent.name}/${name}` : name;

/** Linear takes `main.py` for a site, and stores a link to it. */
const withoutOwnLinks = (text: string): string =>
  text.replace(/\[([^\s[\]]+)\]\(<?http:\/\/([^\s<>()]+)>?\)/g, (link, label: string, site: string) =>
    label.replaceAll('\\', '') === site ? site : link,
  );

export async function openLinear(store: StoreConfig): Promise<Tracker> {
  if (!store.team)
    throw new UsageError(
      'store.kind is "linear", so wave.config.json must name the team. Set store.team to its key, such as "ENG".',
    );
  const linear = new Linear(store.apiUrl);
  const named = { eqIgnoreCase: store.team };
  const { nodes } = await linear.ask<Nodes<Team>>('teams', { filter: { or: [{ key: named }, { name: named }] } });
  const team = nodes.find(({ key }) => isSame(key, named.eqIgnoreCase)) ?? nodes[0];
  if (!team)
    throw new WaveError(`LINEAR_API_KEY sees no team "${store.team}". Set store.team to a team's key or name.`);
  return new LinearTracker(linear, team, store);
}

class LinearTracker implements Tracker {
  readonly conversations: Conversations;
  readonly name: string;
  readonly howToRelease: string;
  private readonly stateNames: typeof USUAL_STATES & { doneState?: string };

  constructor(
    private readonly linear: Linear,
    private readonly team: Team,
    private readonly store: StoreConfig,
  ) {
    this.name = team.key;
    this.conversations = linearConversations(linear, team.id);
    this.stateNames = { ...USUAL_STATES, ...store.states };
    this.howToRelease = `move it to ${this.stateNames.unclaimTarget}, without the label ${FLAG_LABEL}`;
  }

  idOf(reference: string): string | null {
    const [, key = this.name, number] =
      /^https?:\/\/\S*\/issue\/([a-z\d]+)-(\d{1,9})(?:[/?#]\S*)?$/i.exec(reference) ??
      /^#?(?:([a-z][a-z\d]*)[-#])?(\d{1,9})$/i.exec(reference) ??
      [];
    return number ? `${key.toUpperCase()}-${Number(number)}` : null;
  }

  owns(id: string): boolean {
    return id.startsWith(`${this.name}-`);
  }

  nameOf(id: string): string {
    return id;
  }

  private stateId(key: StateKey): string {
    const states = this.team.states.nodes.toSorted((a, b) => a.position - b.position);
    const wanted = this.stateNames[key];
    const state = states.find(({ name, type }) => (wanted ? isSame(name, wanted) : type === 'completed'));
    if (state) return state.id;
    const names = listed(
      states.map(({ name }) => `"${name}"`),
      'or',
    );
    throw new WaveError(
      `Linear's team ${this.name} has no state "${wanted ?? 'Done'}". Add it, or set store.states.${key} to ${names}.`,
    );
  }

  async preflight(): Promise<void> {
    // A person may have added the state that the last try missed.
    const filter = { id: { eq: this.team.id } };
    Object.assign(this.team, (await this.linear.ask<Nodes<Team>>('teams', { filter })).nodes[0]);
    for (const key of [...Object.keys(USUAL_STATES), 'doneState']) this.stateId(key as StateKey);
    const { project } = this.store;
    if (
      project &&
      !(await this.linear.ask<Nodes<object>>('projects', { filter: { name: { eqIgnoreCase: project } } })).nodes.length
    )
      throw new WaveError(`LINEAR_API_KEY sees no project "${project}". Correct store.project.`);
  }

  private tracked(issue: Issue): TrackedIssue {
    const rungs = Object.keys(STATE_OF) as NonNullable<Rung>[];
    return {
      id: issue.identifier,
      title: issue.title,
      body: withoutOwnLinks(issue.description ?? ''),
      state: ENDED[issue.state.type] ?? 'open',
      isPullRequest: false,
      labels: issue.labels.nodes.map(labelName),
      rung: rungs.find((rung) => isSame(issue.state.name, this.stateNames[STATE_OF[rung]])) ?? null,
      updatedAt: Date.parse(issue.updatedAt),
      mayHaveComments: issue.comments.nodes.length > 0,
      mayHaveBlockers: issue.inverseRelations.nodes.length > 0,
    };
  }

  labelled(label: string): Promise<TrackedIssue[]> {
    return this.listOpen({ labels: { some: { name: { eqIgnoreCase: label } } } });
  }

  inMilestone(name: string): Promise<TrackedIssue[]> {
    return this.listOpen({ projectMilestone: { name: { eqIgnoreCase: name } } });
  }

  private async listOpen(narrowing: object): Promise<TrackedIssue[]> {
    const { project } = this.store;
    const filter = {
      team: { id: { eq: this.team.id } },
      ...narrowing,
      state: { type: { nin: Object.keys(ENDED) } },
      ...(project && { project: { name: { eqIgnoreCase: project } } }),
    };
    return (await this.linear.everyNode<Issue>('issues', { filter })).map((issue) => this.tracked(issue));
  }

  async read(id: string): Promise<TrackedIssue | null> {
    const issue = await this.linear.ask<Issue>('issue', { id }).catch(nullIfMissing);
    // An issue that has moved to another team still answers to its old id.
    return issue && { ...this.tracked(issue), id };
  }

  async blockers({ id }: TrackedIssue): Promise<string[]> {
    type Relation = { type: string; issue: { identifier: string } };
    const relations = await this.linear.everyNode<Relation>('relations', { id }, 'inverseRelations');
    return relations.filter(({ type }) => type === 'blocks').map(({ issue }) => issue.identifier);
  }

  provenance({ id }: TrackedIssue): Promise<Provenance> {
    return linearProvenance(this.linear, this.team.id, id);
  }

  comments({ id }: TrackedIssue): Promise<IssueComment[]> {
    return linearComments(this.linear, this.team.id, id);
  }

  locatePicture(_id: string, address: string): Promise<Download | null> {
    return this.linear.locateUpload(address);
  }

  async editComment(id: string, body: string): Promise<void> {
    await this.linear.ask('updateComment', { id, input: { body } });
  }

  async deleteComment(id: string): Promise<void> {
    await this.linear.ask('deleteComment', { id });
  }

  private async update({ id }: TrackedIssue, input: object): Promise<void> {
    await this.linear.ask('updateIssue', { id, input });
  }

  async create({ title, body }: NewTask): Promise<string> {
    const input = { teamId: this.team.id, title, description: body };
    return (await this.linear.ask<{ issue: { identifier: string } }>('createIssue', { input })).issue.identifier;
  }

  setBody(issue: TrackedIssue, description: string): Promise<void> {
    return this.update(issue, { description });
  }

  /** The team's label or the workspace's, made if there is neither. */
  private flagLabelId(): Promise<string> {
    return oneAtATime(`labels:${this.team.id}`, async () => {
      const filter = { name: { eqIgnoreCase: FLAG_LABEL } };
      const { nodes } = await this.linear.ask<Nodes<{ id: string; team: { id: string } | null }>>('labels', { filter });
      const found = nodes.find(({ team }) => !team || team.id === this.team.id);
      const input = { name: FLAG_LABEL, color: '#d93f0b', teamId: this.team.id };
      return (found ?? (await this.linear.ask<{ issueLabel: { id: string } }>('createLabel', { input })).issueLabel).id;
    });
  }

  async setMarks(issue: TrackedIssue, rung: Rung, flagged: boolean): Promise<void> {
    // Here a rung is a state, so giving one to a closed issue would open it again.
    const moves = issue.state === 'open' && issue.rung !== rung;
    const turns = hasLabel(issue.labels, FLAG_LABEL) !== flagged;
    if (!moves && !turns) return;
    await this.update(issue, {
      ...(moves && { stateId: this.stateId(rung ? STATE_OF[rung] : 'unclaimTarget') }),
      ...(turns && { [flagged ? 'addedLabelIds' : 'removedLabelIds']: [await this.flagLabelId()] }),
    });
  }

  close(issue: TrackedIssue): Promise<void> {
    return this.update(issue, { stateId: this.stateId('doneState') });
  }

  closePhrase(id: string): string {
    return `Fixes ${id}`;
  }
}
