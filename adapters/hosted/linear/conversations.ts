import type { Conversations } from '../forge/conversations.js';
import { isMissing, type Linear, type Page } from './api.js';

interface Comment {
  id: string;
  body: string;
  createdAt: string;
  editedAt: string | null;
  issue: { identifier: string };
  /** Null for a comment that came in from Slack, a customer or another tracker. */
  user: { id: string; displayName: string; guest: boolean; app: boolean; isMe: boolean } | null;
  botActor: object | null;
}

export function linearConversations(linear: Linear, teamId: string): Conversations {
  return {
    async replies(since) {
      const filter = { updatedAt: { gte: new Date(since).toISOString() }, issue: { team: { id: { eq: teamId } } } };
      const comments = await linear.everyPage((after) => linear.ask<Page<Comment>>('replies', { filter, after }));
      const team = comments.length ? await linear.members(teamId) : new Set();
      return comments
        .map(({ id, body, createdAt, editedAt, issue, user, botActor }) => ({
          id,
          on: issue.identifier,
          author: user?.displayName ?? 'someone outside',
          canWrite: user !== null && !user.guest && team.has(user.id),
          isBot: Boolean(botActor || user?.app),
          isSelf: user?.isMe ?? false,
          body,
          at: Date.parse(createdAt),
          edited: Boolean(editedAt),
        }))
        .sort((a, b) => a.at - b.at);
    },
    async say(on, body) {
      const { id } = await linear.ask<{ id: string }>('issueId', { id: on });
      await linear.ask('createComment', { input: { issueId: id, body } });
    },
    async acknowledge({ id }) {
      try {
        await linear.ask('createReaction', { input: { commentId: id, emoji: '+1' } });
      } catch (error) {
        if (!isMissing(error)) throw error;
      }
    },
  };
}
