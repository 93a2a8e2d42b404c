import type { Conversations } from '../forge/conversations.js';
import type { IssueComment } from '../tracker/tracker.js';
import { authorOf, type Linear, type LinearUser, nullIfMissing } from './api.js';

interface Comment {
  id: string;
  body: string;
  createdAt: string;
  user: LinearUser;
  botActor: object | null;
}

const isByBot = ({ user, botActor }: Comment): boolean => Boolean(botActor || user?.app);
const oldestFirst = (a: Comment, b: Comment): number => Date.parse(a.createdAt) - Date.parse(b.createdAt);

export async function linearComments(linear: Linear, teamId: string, id: string): Promise<IssueComment[]> {
  const comments = await linear.everyNode<Comment>('comments', { id }, 'comments');
  const team = comments.length ? await linear.members(teamId) : new Set<string>();
  return comments.sort(oldestFirst).map((comment) => {
    const { author, canWrite } = authorOf(comment.user, team);
    return { id: comment.id, body: comment.body, author, byCollaborator: canWrite && !isByBot(comment) };
  });
}

export function linearConversations(linear: Linear, teamId: string): Conversations {
  return {
    async replies(since) {
      type Listed = Comment & { editedAt: string | null; issue: { identifier: string } };
      const filter = { updatedAt: { gte: new Date(since).toISOString() }, issue: { team: { id: { eq: teamId } } } };
      const comments = await linear.everyNode<Listed>('replies', { filter });
      const team = comments.length ? await linear.members(teamId) : new Set<string>();
      return comments.sort(oldestFirst).map((comment) => ({
        id: comment.id,
        on: comment.issue.identifier,
        ...authorOf(comment.user, team),
        isBot: isByBot(comment),
        isSelf: comment.user?.isMe ?? false,
        body: comment.body,
        at: Date.parse(comment.createdAt),
        edited: Boolean(comment.editedAt),
      }));
    },
    async say(on, body) {
      const { id } = await linear.ask<{ id: string }>('issueId', { id: on });
      await linear.ask('createComment', { input: { issueId: id, body } });
    },
    async acknowledge({ id }) {
      await linear.ask('createReaction', { input: { commentId: id, emoji: '+1' } }).catch(nullIfMissing);
    },
  };
}
