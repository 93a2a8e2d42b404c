import { WaveError } from '../../../domain/base/errors.js';
import { Api, resetOf } from '../http/api.js';
import type { Download } from '../http/download.js';
import { Refusal } from '../http/refusal.js';

const PAGE = 'pageInfo { hasNextPage endCursor }';
const USER = 'id displayName guest app isMe';

// Linear prices a query by the most nodes that it could return, so nested lists are kept short.
const ISSUE = `identifier title description updatedAt state { name type } labels(first: 50) { nodes { name parent { name } } }
  comments(first: 1) { nodes { id } } inverseRelations(first: 1) { nodes { id } }`;

const QUERIES = {
  teams: `query($filter: TeamFilter) { teams(filter: $filter, first: 2) {
    nodes { id key states(first: 100) { nodes { id name type position } } } } }`,
  projects: 'query($filter: ProjectFilter) { projects(filter: $filter, first: 1) { nodes { id } } }',
  issues: `query($filter: IssueFilter, $after: String) { issues(filter: $filter, first: 50, after: $after) { nodes { ${ISSUE} } ${PAGE} } }`,
  issue: `query($id: String!) { issue(id: $id) { ${ISSUE} } }`,
  issueId: 'query($id: String!) { issue(id: $id) { id } }',
  relations: `query($id: String!, $after: String) { issue(id: $id) {
    inverseRelations(first: 100, after: $after) { nodes { type issue { identifier } } ${PAGE} } } }`,
  comments: `query($id: String!, $after: String) { issue(id: $id) {
    comments(first: 100, after: $after) { nodes { id body createdAt user { ${USER} } botActor { type } } ${PAGE} } } }`,
  history: `query($id: String!, $after: String) { issue(id: $id) { url createdAt creator { ${USER} } labels(first: 50) { nodes { name } }
    history(first: 50, after: $after) { nodes { createdAt updatedAt actor { ${USER} } botActor { type } addedLabels { name }
      toTitle updatedDescription descriptionUpdatedBy { ${USER} } fromState { type } } ${PAGE} } } }`,
  replies: `query($filter: CommentFilter, $after: String) { comments(filter: $filter, first: 50, after: $after) { nodes {
    id body createdAt editedAt issue { identifier } user { ${USER} } botActor { type } } ${PAGE} } }`,
  members: `query($id: String!, $after: String) { team(id: $id) { members(first: 100, after: $after) { nodes { id } ${PAGE} } } }`,
  createReaction: 'mutation($input: ReactionCreateInput!) { reactionCreate(input: $input) { success } }',
  labels: 'query($filter: IssueLabelFilter) { issueLabels(filter: $filter, first: 250) { nodes { id team { id } } } }',
  createLabel:
    'mutation($input: IssueLabelCreateInput!) { issueLabelCreate(input: $input) { success issueLabel { id } } }',
  updateIssue: 'mutation($id: String!, $input: IssueUpdateInput!) { issueUpdate(id: $id, input: $input) { success } }',
  createIssue: 'mutation($input: IssueCreateInput!) { issueCreate(input: $input) { success issue { identifier } } }',
  createComment: 'mutation($input: CommentCreateInput!) { commentCreate(input: $input) { success } }',
  updateComment:
    'mutation($id: String!, $input: CommentUpdateInput!) { commentUpdate(id: $id, input: $input) { success } }',
  deleteComment: 'mutation($id: String!) { commentDelete(id: $id) { success } }',
};

export interface Nodes<T> {
  nodes: T[];
}

export interface Page<T> extends Nodes<T> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** The types of state that end an issue. */
export const ENDED: Record<string, 'done' | 'dropped'> = {
  completed: 'done',
  canceled: 'dropped',
  duplicate: 'dropped',
};

/** Null for an integration, or for someone who wrote in from Slack, a customer's system or another tracker. */
export type LinearUser = { id: string; displayName: string; guest: boolean; app: boolean; isMe: boolean } | null;

/** `team` holds the ids of the team's members. A member who is no guest counts as having write access. */
export const authorOf = (user: LinearUser, team: ReadonlySet<string>): { author: string; canWrite: boolean } => ({
  author: user?.displayName ?? 'someone outside',
  canWrite: user !== null && !user.guest && team.has(user.id),
});

/** For `.catch`: turns "not found" into null. */
export function nullIfMissing(error: unknown): null {
  if (error instanceof Refusal && /not found/i.test(error.said)) return null;
  throw error;
}

/** Linear's GraphQL API. Values always travel as variables. */
export class Linear {
  private readonly api: Api;

  constructor(apiUrl = 'https://api.linear.app') {
    this.api = new Api({
      kind: 'linear',
      apiUrl: apiUrl.replace(/(\/graphql)?\/*$/, ''),
      // A personal key goes bare.
      authorization: (token) => (token.startsWith('lin_oauth_') ? `Bearer ${token}` : token),
      limitResetAt: (headers) =>
        Math.max(resetOf(headers, 'x-ratelimit-requests'), resetOf(headers, 'x-ratelimit-complexity')),
      isRateLimit: ({ status, text }) => status === 400 && /"RATELIMITED"/i.test(text),
    });
  }

  /** Linear copies every picture to its own storage, which takes the API's credential. */
  async locateUpload(address: string): Promise<Download | null> {
    const [url, storage] = [URL.parse(address), new URL(this.api.service.apiUrl.replace('//api.', '//uploads.'))];
    return url?.origin === storage.origin ? { url, authorization: await this.api.authorization() } : null;
  }

  /** The value of the query's one top field. */
  async ask<T>(name: keyof typeof QUERIES, variables: object): Promise<T> {
    type Reply = { data?: Record<string, T & { success?: boolean }> | null; errors?: { message: string }[] };
    const { data, errors } = await this.api.call<Reply>('POST', '/graphql', { query: QUERIES[name], variables });
    const said = errors?.map(({ message }) => message).join('; ');
    if (said) throw new Refusal(`Linear refused ${name}: ${said}`, 200, said);
    const [value] = Object.values(data ?? {});
    if (!value || value.success === false) throw new WaveError(`Linear did not carry out ${name}.`);
    return value;
  }

  /** The ids of a team's members, guests among them. */
  async members(id: string): Promise<Set<string>> {
    const members = await this.everyNode<{ id: string }>('members', { id }, 'members');
    return new Set(members.map((member) => member.id));
  }

  /** Every page of a query's list. `field` names the list, unless the query's top field is itself the list. */
  async everyNode<T>(name: keyof typeof QUERIES, variables: object, field?: string): Promise<T[]> {
    const top = await this.ask<Page<T> & Record<string, Page<T>>>(name, { after: null, ...variables });
    const { nodes, pageInfo } = field ? (top[field] as Page<T>) : top;
    if (!pageInfo.hasNextPage) return nodes;
    return [...nodes, ...(await this.everyNode<T>(name, { ...variables, after: pageInfo.endCursor }, field))];
  }
}
