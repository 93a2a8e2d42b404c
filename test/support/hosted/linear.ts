import { randomUUID } from 'node:crypto';
import { linearSchema } from './linear-schema.js';
import { jsonOf, startLoopback } from './loopback.js';
import { loginOf, type Person, type TestTracker } from './services.js';

const KEY = 'lin_api_stand0in0key';
const STATES = {
  Backlog: 'backlog',
  Todo: 'unstarted',
  'In Progress': 'started',
  'In Review': 'started',
  Done: 'completed',
  Canceled: 'canceled',
};

function fits(value, filter = {}): boolean {
  return Object.entries(filter).every(([key, wanted]: [string, never]) => {
    if (key === 'or') return (wanted as object[]).some((one) => fits(value, one));
    if (key === 'some') return value({ first: 250 }).nodes.some((node) => fits(node, wanted));
    if (key === 'eq') return value === wanted;
    if (key === 'gte') return value >= wanted;
    if (key === 'eqIgnoreCase') return value.toLowerCase() === (wanted as string).toLowerCase();
    if (key === 'nin') return !(wanted as string[]).includes(value);
    return value[key] != null && fits(value[key], wanted);
  });
}

/** Newest first, as Linear lists them. */
const connection =
  (items: () => object[]) =>
  ({ filter = {}, first = 50, after = '0' }) => {
    const found = items()
      .filter((item) => fits(item, filter))
      .reverse();
    const end = Number(after) + first;
    return {
      nodes: found.slice(Number(after), end),
      pageInfo: { hasNextPage: end < found.length, endCursor: String(end) },
    };
  };

/** A person who types `worker/HITL-required` gets a group, and a label in it. */
function grouped(given: string) {
  const [, group, name = given] = /^(risk|worker)\/(.*)/.exec(given) ?? [];
  return { given, name, parent: group ? { name: group } : null };
}

const userOf = (displayName: string) => ({
  id: displayName,
  displayName,
  guest: displayName === 'stranger',
  app: displayName === 'lint-bot',
  isMe: displayName === 'bot',
});

/** A stand-in for the Linear team ENG. It runs each query on Linear's own schema. */
export async function startLinear() {
  const run = await linearSchema();
  const states = Object.entries(STATES).map(([name, type], position) => ({ id: randomUUID(), name, type, position }));
  const team = {
    id: randomUUID(),
    key: 'ENG',
    name: 'Engineering',
    states: connection(() => states),
    members: connection(() => ['bot', 'colleague', 'lint-bot'].map((id) => ({ id }))),
  };
  let lastTime = 0;
  /** No two are the same. */
  const now = () => {
    lastTime = Math.max(Date.now(), lastTime + 1);
    return new Date(lastTime).toISOString();
  };
  const [issues, labels, comments, relations] = [[], [], [], []];
  const need = (found) => {
    if (!found) throw new Error('Entity not found');
    return found;
  };
  const find = (id: string) => need(issues.find((issue) => issue.id === id || issue.identifier === id));
  const add = (list, item) => list[list.push({ id: randomUUID(), ...item }) - 1];
  const commentsOn = (issue) => comments.filter((comment) => comment.issue === issue);
  // A description is kept as a rich document, so a comment in Markdown may not survive.
  const addComment = (id: string, displayName: string, body: string) =>
    add(comments, {
      issue: find(id),
      body: body.replace(/<!--.*?-->\s*/g, ''),
      createdAt: now(),
      updatedAt: now(),
      reactions: [],
      user: userOf(displayName),
    });
  const findComment = (id: string) => need(comments.find((one) => one.id === id));
  const editComment = (id: string, body: string) =>
    Object.assign(findComment(id), { body, editedAt: now(), updatedAt: now() });
  const labelOf = (name: string) => labels.find((label) => label.given === name) ?? add(labels, grouped(name));
  const change = (id: string, who: Person, fields: object, entry: object) => {
    const issue = Object.assign(find(id), fields, { updatedAt: now() });
    issue.past.push({ ...entry, actor: userOf(loginOf(who)), createdAt: issue.updatedAt, updatedAt: issue.updatedAt });
  };
  const success = (_effect: unknown) => ({ success: true });

  const root = {
    teams: connection(() => [team]),
    projects: connection(() => [{ id: 'project', name: 'Loans' }]),
    issues: connection(() => issues),
    issueLabels: connection(() => labels),
    issue: ({ id }) => find(id),
    issueLabelCreate: ({ input }) => ({
      success: true,
      issueLabel: add(labels, { given: input.name, name: input.name, team }),
    }),
    issueUpdate({ id, input: { stateId, addedLabelIds = [], removedLabelIds = [], ...fields } }) {
      const issue = Object.assign(find(id), fields);
      if (stateId) issue.state = need(states.find((state) => state.id === stateId));
      issue.labelIds = [...issue.labelIds, ...addedLabelIds].filter((label) => !removedLabelIds.includes(label));
      return { success: true };
    },
    commentCreate: ({ input }) => success(addComment(input.issueId, 'bot', input.body)),
    commentUpdate: ({ id, input }) => success(editComment(id, input.body)),
    commentDelete: ({ id }) => success(comments.splice(comments.indexOf(findComment(id)), 1)),
    comments: connection(() => comments),
    team: () => team,
    reactionCreate({ input }) {
      const comment = findComment(input.commentId);
      return success(Object.assign(comment, { reactions: [...new Set([...comment.reactions, input.emoji])] }));
    },
    issueCreate: async ({ input }) => ({
      success: input.teamId === team.id,
      issue: find(await linear.addIssue({ title: input.title, body: input.description })),
    }),
  };

  const uploads = new Map<string, Buffer>();
  const wire = await startLoopback(async (request) => {
    if (request.headers.authorization !== KEY)
      return { status: 401, body: { errors: [{ message: 'Authentication required' }] } };
    if (request.method === 'GET') return { status: 200, body: uploads.get(request.url.pathname) };
    const { query, variables } = jsonOf(request);
    const body = await run(query, variables, root);
    const fault = body.errors?.find(({ message }) => message !== 'Entity not found');
    if (fault) throw fault;
    return { status: 200, body };
  });

  const linear = {
    ...{ wire, states, stop: wire.close },
    env: { LINEAR_API_KEY: KEY },
    async upload(_id: string, bytes: Buffer) {
      const path = `/workspace/${crypto.randomUUID()}`;
      uploads.set(path, bytes);
      return wire.url + path;
    },
    store: { kind: 'linear', apiUrl: `${wire.url}/graphql`, team: 'Engineering' },
    async addIssue({ title, body, labels: names = [], project = '', milestone = '', by = 'colleague' }) {
      const createdAt = now();
      const issue = add(issues, {
        ...{ identifier: `ENG-${issues.length + 1}`, title, description: body, team, state: states[0] },
        project: project ? { name: project } : null,
        projectMilestone: milestone ? { name: milestone } : null,
        ...{ createdAt, updatedAt: createdAt, creator: userOf(loginOf(by)), past: [] },
        url: `https://linear.app/acme/issue/ENG-${issues.length + 1}`,
        history: connection(() => issue.past),
        labelIds: names.map((name) => labelOf(name).id),
        labels: connection(() => labels.filter(({ id }) => issue.labelIds.includes(id))),
        comments: connection(() => commentsOn(issue)),
        inverseRelations: connection(() => relations.filter(({ relatedIssue }) => relatedIssue === issue)),
      });
      return issue.identifier as string;
    },
    async issue(id: string) {
      const issue = find(id);
      return {
        open: issue.state.type !== 'completed',
        state: issue.state.name,
        body: issue.description ?? '',
        labels: issue.labels({}).nodes.map(({ name }) => name),
        comments: commentsOn(issue).map(({ body }) => body),
      };
    },
    comment: async (id, who, body) => addComment(id, loginOf(who), body).id,
    editComment: async (id, body) => editComment(id, body),
    commentsOn: async (on) =>
      commentsOn(find(on)).map(({ id, user, body, reactions }) => ({ id, author: user.displayName, body, reactions })),
    block: async (id, blocker, type = 'blocks') =>
      add(relations, { type, issue: find(blocker), relatedIssue: find(id) }),
    closeIssue: async (id, name = 'Done') =>
      Object.assign(find(id), { state: states.find((state) => state.name === name) }),
    reopenIssue: async (id, who) => change(id, who, { state: states[0] }, { fromState: find(id).state }),
    editIssue: async (id, who, { title, body }) =>
      change(id, who, title ? { title } : { description: body }, {
        ...(title ? { toTitle: title } : { updatedDescription: true, descriptionUpdatedBy: [userOf(loginOf(who))] }),
      }),
    /** As in an issue's first minutes. */
    editUnrecorded: (id: string, description: string) => Object.assign(find(id), { description, updatedAt: now() }),
    label: async (id, who, name) =>
      change(id, who, { labelIds: [...find(id).labelIds, labelOf(name).id] }, { addedLabels: [labelOf(name)] }),
    unlabel: async (id, name) =>
      change(id, 'colleague', { labelIds: find(id).labelIds.filter((other) => other !== labelOf(name).id) }, {}),
    labelNames: async () => labels.map(({ name }) => name),
  };
  return linear satisfies TestTracker;
}
