import { randomUUID } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { until } from '../sandbox.js';
import { gitIn } from './bare-repository.js';
import { sharedGitea } from './gitea-server.js';
import { type Reply, type Request, startLoopback } from './loopback.js';
import { loginOf, type TestForge, type TestTracker } from './services.js';

const CONNECTION_HEADERS = /^(host|connection|keep-alive|content-length|transfer-encoding|accept-encoding|expect)$/;
const passed = (headers: Iterable<[string, unknown]>) =>
  Object.fromEntries([...headers].filter(([name]) => !CONNECTION_HEADERS.test(name))) as Record<string, string>;

async function relay(server: string, { method, url, headers, body }: Request): Promise<Reply> {
  const response = await fetch(`${server}${url.pathname}${url.search}`, {
    method,
    headers: passed(Object.entries(headers)),
    body: body.length ? body : undefined,
  });
  return {
    status: response.status,
    headers: passed(response.headers),
    body: Buffer.from(await response.arrayBuffer()),
  };
}

/** Each hook starts Gitea's program, which takes longer than the push. These starts would do nothing. */
async function spareIdleHooks(hooks: string) {
  await rm(join(hooks, 'update'));
  for (const path of ['pre-receive', 'post-receive'].map((name) => join(hooks, name)))
    await writeFile(
      path,
      (await readFile(path, 'utf8')).replace('\n', '\n[ "$GITEA_INTERNAL_PUSH" = true ] && exit 0\n'),
    );
}

/** A new private repository on a real Gitea. Wave reaches it through a relay, which can lose a response. */
export async function giteaRepository(): Promise<TestForge & TestTracker> {
  const server = await sharedGitea();
  const name = `shop-${randomUUID().slice(0, 8)}`;
  const repo = `acme/${name}`;
  const call = (method: string, path: string, body?: object, who?: string) =>
    server.call(method, `/repos/${repo}${path}`, body, who);
  await server.call('POST', '/user/repos', { name, private: true, default_branch: 'trunk' });
  const folder = join(server.folder, 'repositories', `${repo}.git`);
  await spareIdleHooks(join(folder, 'hooks'));
  for (const [user, permission] of Object.entries({
    bot: 'write',
    colleague: 'write',
    stranger: 'read',
    'lint-bot': 'write',
  }))
    await call('PUT', `/collaborators/${user}`, { permission });

  const wire = await startLoopback((request) => relay(server.url, request));
  const host = { kind: 'gitea', apiUrl: `${wire.url}/api/v1`, repo };
  const labelIds = new Map<string, number>();
  async function labelId(label: string) {
    if (!labelIds.has(label)) labelIds.set(label, (await call('POST', '/labels', { name: label, color: 'eeeeee' })).id);
    return labelIds.get(label);
  }
  /** Gitea keeps whole seconds, and no person acts twice within one. */
  async function later(id: string, act: () => Promise<unknown>) {
    const { updated_at } = await call('GET', `/issues/${id}`);
    await until(() => Date.now() >= Date.parse(updated_at) + 1000);
    return act();
  }
  async function milestoneId(title: string) {
    const found = (await call('GET', '/milestones')).find((one) => one.title === title);
    return (found ?? (await call('POST', '/milestones', { title }))).id;
  }

  return {
    ...{ wire, host, store: host, stop: wire.close },
    env: { GITEA_TOKEN: server.token },
    cloneUrl: `${wire.url}/${repo}.git`,
    pushUrl: `${server.url.replace('//', `//acme:${server.adminToken}@`)}/${repo}.git`,
    git: gitIn(folder),

    awaitFirstPush: () => until(() => call('GET', '/branches/trunk').catch(() => null)),
    async addIssue({ title, body, labels = [], milestone, by }) {
      const ids = {
        labels: await Promise.all(labels.map(labelId)),
        milestone: milestone && (await milestoneId(milestone)),
      };
      return String((await call('POST', '/issues', { title, body, ...ids }, by && loginOf(by))).number);
    },
    async issue(id) {
      const [{ state, body, labels }, comments] = await Promise.all([
        call('GET', `/issues/${id}`),
        call('GET', `/issues/${id}/comments`),
      ]);
      return {
        open: state === 'open',
        body,
        labels: labels.map((label) => label.name),
        comments: comments.map((comment) => comment.body),
      };
    },
    comment: async (id, who, body) => String((await call('POST', `/issues/${id}/comments`, { body }, loginOf(who))).id),
    async editComment(id, body) {
      const { created_at, user } = await call('GET', `/issues/comments/${id}`);
      // Gitea keeps whole seconds, and no person edits within one.
      await until(() => Date.now() >= Date.parse(created_at) + 1000);
      await call('PATCH', `/issues/comments/${id}`, { body }, user.login);
    },
    commentsOn: async (on) =>
      Promise.all(
        (await call('GET', `/issues/${on}/comments`)).map(async ({ id, user, body }) => ({
          id: String(id),
          author: user.login,
          body,
          reactions: ((await call('GET', `/issues/comments/${id}/reactions`)) ?? []).map(({ content }) => content),
        })),
      ),
    async upload(id, bytes, name = 'shot.zip') {
      const body = new FormData();
      body.set('attachment', new Blob([bytes]), name);
      const headers = { authorization: `token ${server.adminToken}` };
      const response = await fetch(`${server.url}/api/v1/repos/${repo}/issues/${id}/assets`, {
        method: 'POST',
        headers,
        body,
      });
      return `/attachments/${(await response.json()).uuid}`;
    },
    attachmentsOf: (id) => call('GET', `/issues/${id}/assets`),
    openPull: async (head, text) =>
      (await until(() => call('POST', '/pulls', { ...text, head, base: 'trunk' }, 'colleague').catch(() => null)))
        .number,
    block: (id, blocker) =>
      call('POST', `/issues/${id}/dependencies`, { owner: 'acme', repo: name, index: Number(blocker) }),
    closeIssue: (id) => call('PATCH', `/issues/${id}`, { state: 'closed' }),
    reopenIssue: (id, who) => later(id, () => call('PATCH', `/issues/${id}`, { state: 'open' }, loginOf(who))),
    editIssue: (id, who, change) => later(id, () => call('PATCH', `/issues/${id}`, change, loginOf(who))),
    label: (id, who, label) =>
      later(id, async () => call('POST', `/issues/${id}/labels`, { labels: [await labelId(label)] }, loginOf(who))),
    unlabel: async (id, label) => call('DELETE', `/issues/${id}/labels/${await labelId(label)}`),
    labelNames: async () => (await call('GET', '/labels')).map((label) => label.name),

    pulls: async () =>
      (await call('GET', '/pulls?state=all&sort=oldest')).map(({ number, title, body, state, merged, draft }) => ({
        number,
        draft,
        title,
        body,
        state: merged ? 'merged' : state,
      })),
    reportCi: (commit, result, description = '') =>
      call('POST', `/statuses/${commit}`, {
        context: 'test',
        description,
        state: { passed: 'success', failed: 'failure' }[result] ?? result,
      }),
    review: (number, who, verdict, text, summary = 'Reviewed.') =>
      call(
        'POST',
        `/pulls/${number}/reviews`,
        {
          event: { approve: 'APPROVED', object: 'REQUEST_CHANGES', comment: 'COMMENT' }[verdict],
          body: summary,
          comments: text ? [{ path: 'README.md', new_position: 1, body: text }] : [],
        },
        loginOf(who),
      ),
    async commentOnLine(number, who, { path, line, body }) {
      const review = { event: 'COMMENT', comments: [{ path, new_position: line, body }] };
      const { id } = await call('POST', `/pulls/${number}/reviews`, review, loginOf(who));
      return String((await call('GET', `/pulls/${number}/reviews/${id}/comments`))[0].id);
    },
    resolveThread: (_, comment_id) =>
      server.submit(`/${repo}/issues/resolve_conversation`, { origin: 'diff', action: 'Resolve', comment_id }),
    editPullBody: (number, body) => call('PATCH', `/pulls/${number}`, { body }, 'colleague'),
    async retarget(number, base) {
      if (!(await call('GET', `/branches/${base}`).catch(() => null)))
        await call('POST', '/branches', { new_branch_name: base, old_branch_name: 'trunk' });
      await call('PATCH', `/pulls/${number}`, { base }, 'colleague');
    },
    armAutoMerge: (number) =>
      call('POST', `/pulls/${number}/merge`, { Do: 'merge', merge_when_checks_succeed: true }, 'bot'),
    // It refuses while it is still checking the PR.
    mergeByHand: (number, method) =>
      until(() =>
        call('POST', `/pulls/${number}/merge`, { Do: method }, 'colleague').then(
          () => true,
          (error) => (/try again later/i.test(error.message) ? false : Promise.reject(error)),
        ),
      ),
    closeByHand: (number) => call('PATCH', `/pulls/${number}`, { state: 'closed' }),
    protect: ({ approvals = 0, upToDate = false }) =>
      call('POST', '/branch_protections', {
        rule_name: 'trunk',
        enable_push: true,
        required_approvals: approvals,
        block_on_outdated_branch: upToDate,
      }),
  };
}
