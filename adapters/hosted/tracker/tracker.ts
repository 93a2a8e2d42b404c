import type { Provenance } from '../../../domain/series/watch/vouching.js';
import type { NewTask, SourceMark } from '../../../domain/task/plan-row.js';
import type { ForgeAddress } from '../forge/address.js';
import type { Conversations } from '../forge/conversations.js';

export type Rung = SourceMark['rung'];

export interface TrackedIssue {
  /** As a row's id, and as `Tracker.idOf` spells it. */
  id: string;
  title: string;
  body: string;
  /** A `dropped` one was closed without being done. */
  state: 'open' | 'done' | 'dropped';
  isPullRequest: boolean;
  labels: string[];
  rung: Rung;
  /** In epoch milliseconds. */
  updatedAt: number;
  /** False only where the tracker has said so, which saves a request. */
  mayHaveComments: boolean;
  mayHaveBlockers: boolean;
}

export interface Comment {
  id: string;
  author: string;
  body: string;
  /** By a person with write access. A bot may pass on anyone's words. */
  byCollaborator: boolean;
}

/** A service that holds issues. Its calls throw an OutageError for what will pass, and a WaveError for what will not. */
export interface Tracker {
  readonly conversations: Conversations;
  /** The repository or team. */
  readonly name: string;
  /** The id for what a person wrote, such as `#7` or a URL. Null if that names no issue. */
  idOf(reference: string): string | null;
  /** Whether the issue is in this repository or team. Others can only be blockers. */
  owns(id: string): boolean;
  /** How messages name the issue. */
  nameOf(id: string): string;
  /** How a person takes a rung off an issue. */
  readonly howToRelease: string;
  preflight(): Promise<void>;
  /** Every open issue with the label, and perhaps others. */
  labelled(label: string): Promise<TrackedIssue[]>;
  /** Its open issues. None if there is no milestone of that name. */
  inMilestone(name: string): Promise<TrackedIssue[]>;
  read(id: string): Promise<TrackedIssue | null>;
  /** The ids that the tracker's own dependencies name. */
  blockers(issue: TrackedIssue): Promise<string[]>;
  provenance(issue: TrackedIssue): Promise<Provenance>;
  /** Oldest first. */
  comments(issue: TrackedIssue): Promise<Comment[]>;
  addComment(issue: TrackedIssue, body: string): Promise<void>;
  editComment(id: string, body: string): Promise<void>;
  deleteComment(id: string): Promise<void>;
  /** Opens an issue with no label, and returns its id. */
  create(task: NewTask): Promise<string>;
  setBody(issue: TrackedIssue, body: string): Promise<void>;
  /** Changes Wave's own marks, and only those that differ. */
  setMarks(issue: TrackedIssue, rung: Rung, flagged: boolean): Promise<void>;
  close(issue: TrackedIssue): Promise<void>;
  /** The words that close the issue from a PR on that forge, if any do. */
  closePhrase(id: string, forge: ForgeAddress): string | null;
}

export const FLAG_LABEL = 'wave/needs-attention';

export const hasLabel = (labels: readonly string[], name: string): boolean =>
  labels.some((label) => label.toLowerCase() === name.toLowerCase());
