import type { Actor, IssueEvent, Provenance } from '../../../domain/series/watch/vouching.js';
import type { GitHub } from './api.js';

const ACTOR = '{ __typename login }';
const QUERY = `query($owner: String!, $repo: String!, $number: Int!) {
  viewer { login }
  repository(owner: $owner, name: $repo) { issue(number: $number) {
    url author ${ACTOR}
    userContentEdits(first: 100) { totalCount nodes { editedAt editor ${ACTOR} } }
    timelineItems(last: 100, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT, REOPENED_EVENT]) { nodes { __typename
      ... on LabeledEvent { createdAt actor ${ACTOR} label { name } }
      ... on RenamedTitleEvent { createdAt actor ${ACTOR} }
      ... on ReopenedEvent { createdAt actor ${ACTOR} } } } } } }`;

/** Null for an account that was deleted. */
type Account = { __typename: string; login: string } | null;

interface Issue {
  url: string;
  author: Account;
  userContentEdits: { totalCount: number; nodes: { editedAt: string; editor: Account }[] } | null;
  timelineItems: { nodes: { __typename: string; createdAt: string; actor: Account; label?: { name: string } }[] };
}

/** Only GraphQL tells who has edited a body. */
export async function githubProvenance(github: GitHub, number: number): Promise<Provenance> {
  type Answer = { viewer: { login: string }; repository: { issue: Issue } };
  const { viewer, repository } = await github.graphql<Answer>(QUERY, { ...github.at, number });
  const { url, author, userContentEdits: edits, timelineItems } = repository.issue;
  // An app's login lacks its "[bot]" here, and may then be some person's.
  const actorOf = async (account: Account): Promise<Actor> => ({
    by: account?.login ?? 'ghost',
    canWrite: account?.__typename === 'User' && (await github.canWrite(account.login)),
  });
  const events: IssueEvent[] = [];
  for (const { editedAt, editor } of edits?.nodes ?? []) {
    // With an app's token, Wave's own edits are a bot's.
    const isOwn = editor?.__typename === 'Bot' && `${editor.login}[bot]` === viewer.login;
    events.push({
      did: 'edit',
      at: Date.parse(editedAt),
      ...(await actorOf(editor)),
      ...(isOwn && { canWrite: true }),
    });
  }
  for (const { __typename: type, createdAt, actor, label } of timelineItems.nodes) {
    const act = { at: Date.parse(createdAt), ...(await actorOf(actor)) };
    if (label) events.push({ ...act, did: 'label', label: label.name });
    else events.push({ ...act, did: type === 'ReopenedEvent' ? 'reopen' : 'edit' });
  }
  const listsEveryEdit = edits !== null && edits.totalCount === edits.nodes.length;
  const writer = await actorOf(author);
  const isOpenToOutsiders = !writer.canWrite;
  return { url, author: writer, events, isOpenToOutsiders, hidesTheirEdits: isOpenToOutsiders && !listsEveryEdit };
}
