import type { Reply } from './loopback.js';
import { loginOf, type NewIssue, type Person } from './services.js';

export const refusal = (status: number, message: string): Reply => ({ status, body: { message } });
export const invalid = (message: string): Reply => ({
  status: 422,
  body: { message: 'Validation Failed', errors: [{ message }] },
});
export const ok = (body: unknown, status = 200): Reply => ({ status, body });
export const NOT_FOUND = refusal(404, 'Not Found');
export const tooLong = (body?: string) => (body?.length ?? 0) > 65_536 && invalid('Body is too long');

export const userOf = (who: Person) =>
  who === 'lint-bot' ? { login: 'lint-bot[bot]', type: 'Bot' } : { login: loginOf(who), type: 'User' };

/** As GraphQL has it, where an app's login lacks its "[bot]". */
const actorOf = (who: Person) => ({ __typename: who === 'lint-bot' ? 'Bot' : 'User', login: loginOf(who) });
const eventOf = (__typename: string, who: Person, createdAt: string, label?: string) => ({
  ...{ __typename, createdAt, actor: actorOf(who) },
  ...(label && { label: { name: label } }),
});

let lastTime = 0;
/** No two are the same, since a test does in a millisecond what takes a person a minute. */
export function now() {
  lastTime = Math.max(Date.now(), lastTime + 1);
  return new Date(lastTime).toISOString();
}

/** The issues of the GitHub stand-in. Pull requests are among them, and share their numbers. */
export function githubIssues() {
  const issues = [];
  const labels: string[] = [];
  const milestones = [];
  let comments = [];
  let commentIds = 0;

  const milestoneOf = (title: string) =>
    milestones.find((one) => one.title === title) ??
    milestones[milestones.push({ number: milestones.length + 1, title }) - 1];
  const add = ({ title, body, labels: names = [], milestone, by = 'colleague' }: NewIssue, pull?: object) => {
    const updated_at = now();
    issues.push({
      number: issues.length + 1,
      title,
      body: body ?? null,
      state: 'open',
      labels: names,
      milestone: milestone ? milestoneOf(milestone) : null,
      blockers: [],
      // An issue form applies its labels in the author's name.
      past: {
        author: actorOf(by),
        edits: [],
        events: names.map((name) => eventOf('LabeledEvent', by, updated_at, name)),
      },
      updated_at,
      pull,
    });
    return issues.at(-1);
  };
  const find = (number: number | string) => issues[Number(number) - 1];
  const commentsOn = (number: number) => comments.filter(({ issue }) => issue === number);
  const addComment = (issue: number, who: Person, body: string) => {
    const created_at = now();
    find(issue).updated_at = created_at;
    comments.push({
      id: ++commentIds,
      issue,
      user: userOf(who),
      body,
      created_at,
      updated_at: created_at,
      given: new Set(),
    });
    return comments.at(-1);
  };
  const editComment = (comment, body: string) => Object.assign(comment, { body, updated_at: now() });
  const showComment = ({ issue, given, ...comment }) => ({
    ...comment,
    author_association: 'MEMBER',
    issue_url: `https://api.github.com/repos/acme/shop/issues/${issue}`,
  });
  const show = ({ blockers, pull, past, ...issue }) => ({
    ...issue,
    labels: issue.labels.map((name) => ({ name })),
    comments: commentsOn(issue.number).length,
    repository_url: 'https://api.github.com/repos/acme/shop',
    issue_dependencies_summary: { total_blocked_by: blockers.length },
    ...(pull && { pull_request: { merged_at: pull.merged_at } }),
  });
  const onIssue = (act) => (input) => (find(input.issue_number) ? act(find(input.issue_number), input) : NOT_FOUND);
  const onComment = (act) => (input) => {
    const comment = comments.find(({ id }) => id === input.comment_id);
    return comment ? act(comment, input) : NOT_FOUND;
  };

  const record = (issue, type: string, who: Person, label?: string) => {
    issue.updated_at = now();
    issue.past.events.push(eventOf(type, who, issue.updated_at, label));
  };
  const addLabel = (issue, who: Person, name: string) => {
    if (issue.labels.includes(name)) return;
    issue.labels = [...issue.labels, name];
    record(issue, 'LabeledEvent', who, name);
  };
  const removeLabel = (issue, name: string) =>
    Object.assign(issue, { labels: issue.labels.filter((other) => other !== name), updated_at: now() });
  const graphqlIssue = ({ number }) => {
    const { author, edits, events } = find(number).past;
    return {
      url: `https://github.com/acme/shop/issues/${number}`,
      author,
      userContentEdits: ({ first }) => ({ totalCount: edits.length, nodes: edits.toReversed().slice(0, first) }),
      timelineItems: ({ last }) => ({ nodes: events.slice(-last) }),
    };
  };

  const operations = {
    'issues/list-for-repo': ({ state = 'open', labels: wanted, milestone }) =>
      ok(
        issues
          .filter((issue) => state === 'all' || issue.state === state)
          .filter((issue) => !wanted || wanted.split(',').every((name) => issue.labels.includes(name)))
          .filter((issue) => !milestone || issue.milestone?.number === Number(milestone))
          .map(show)
          .reverse(),
      ),
    'issues/list-milestones': () => ok(milestones),
    'issues/get': onIssue((issue) => ok(show(issue))),
    'issues/update': onIssue(
      (issue, { owner, repo, issue_number, ...change }) =>
        tooLong(change.body) || ok(show(Object.assign(issue, change))),
    ),
    'issues/list-dependencies-blocked-by': onIssue((issue) => ok(issue.blockers.map(find).map(show))),
    'issues/list-comments': onIssue((issue) => ok(commentsOn(issue.number).map(showComment))),
    'issues/list-comments-for-repo': ({ since }) =>
      ok(comments.filter(({ updated_at }) => Date.parse(updated_at) >= Date.parse(since)).map(showComment)),
    'issues/create': ({ title, body }) => tooLong(body) || ok(show(add({ title, body })), 201),
    'reactions/create-for-issue-comment': onComment(({ given }, { content }) =>
      ok({ content }, given.size < given.add(content).size ? 201 : 200),
    ),
    'issues/create-comment': onIssue(
      (issue, { body }) => tooLong(body) || ok(showComment(addComment(issue.number, 'self', body)), 201),
    ),
    'issues/update-comment': onComment(
      (comment, { body }) => tooLong(body) || ok(showComment(editComment(comment, body))),
    ),
    'issues/delete-comment': onComment((comment) => {
      comments = comments.filter((other) => other !== comment);
      return { status: 204 };
    }),
    'issues/create-label'({ name }) {
      if (labels.includes(name)) return invalid('already_exists');
      labels.push(name);
      return ok({ name }, 201);
    },
    'issues/add-labels': onIssue((issue, input) => {
      for (const name of input.labels) addLabel(issue, 'self', name);
      return ok(show(issue).labels);
    }),
    'issues/remove-label': onIssue((issue, { name }) => {
      if (!issue.labels.includes(name)) return refusal(404, 'Label does not exist');
      return ok(show(removeLabel(issue, name)).labels);
    }),
  };

  const people = {
    addIssue: async (issue: NewIssue) => String(add(issue).number),
    async issue(id: string) {
      const { state, body, labels: names, number } = find(id);
      return {
        open: state === 'open',
        body: body ?? '',
        labels: names,
        comments: commentsOn(number).map((one) => one.body),
      };
    },
    comment: async (on: string | number, who: Person, body: string) => String(addComment(Number(on), who, body).id),
    editComment: async (id: string, body: string) =>
      editComment(
        comments.find((one) => one.id === Number(id)),
        body,
      ),
    commentsOn: async (on: string | number) =>
      commentsOn(Number(on)).map(({ id, user, body, given }) => ({
        id: String(id),
        author: user.login,
        body,
        reactions: [...given],
      })),
    block: async (id: string, blocker: string) => find(id).blockers.push(blocker),
    closeIssue: async (id: string, state_reason = 'completed') =>
      Object.assign(find(id), { state: 'closed', state_reason }),
    reopenIssue: async (id: string, who: Person) =>
      record(Object.assign(find(id), { state: 'open', state_reason: 'reopened' }), 'ReopenedEvent', who),
    async editIssue(id: string, who: Person, change: { title?: string; body?: string }) {
      const issue = Object.assign(find(id), change, { updated_at: now() });
      if (change.body) issue.past.edits.push({ editedAt: issue.updated_at, editor: actorOf(who) });
      if (change.title) record(issue, 'RenamedTitleEvent', who);
    },
    label: async (id: string, who: Person, name: string) => addLabel(find(id), who, name),
    unlabel: async (id: string, name: string) => removeLabel(find(id), name),
    labelNames: async () => labels,
  };
  return { issues, add, find, operations, graphqlIssue, people };
}
