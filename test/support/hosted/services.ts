import type { Loopback } from './loopback.js';

/** A colleague may write to the repository. A stranger may only read it and comment. */
export type Person = 'colleague' | 'stranger';

interface Service {
  /** Wave's own requests pass through it. What a test does through the methods below does not. */
  wire: Loopback;
  /** Holds Wave's credential. */
  env: Record<string, string>;
  stop(): void;
}

export interface NewIssue {
  title: string;
  body?: string;
  labels?: string[];
}

/** A tracker, as the people who use it see it. */
export interface TestTracker extends Service {
  /** For wave.config.json. */
  store: object;
  addIssue(issue: NewIssue): Promise<string>;
  issue(id: string): Promise<{ open: boolean; body: string; labels: string[]; comments: string[] }>;
  comment(id: string, who: Person, body: string): Promise<unknown>;
  block(id: string, blocker: string): Promise<unknown>;
  closeIssue(id: string): Promise<unknown>;
  labelNames(): Promise<string[]>;
}

export interface SeenPull {
  number: number;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  title: string;
  body: string;
}

/** An empty repository on a forge, as the people who use it see it. Its default branch is `trunk`. */
export interface TestForge extends Service {
  /** For wave.config.json. */
  host: { kind: string; apiUrl: string; repo: string };
  /** It holds no credential, and needs one. */
  cloneUrl: string;
  /** For a person's own pushes. */
  pushUrl: string;
  /** Waits until the API shows the first push, where that takes a moment. */
  awaitFirstPush?(): Promise<unknown>;
  /** Reads the server's own repository. */
  git(...args: string[]): string;
  /** Oldest first. */
  pulls(): Promise<SeenPull[]>;
  reportCi(commit: string, result: 'pending' | 'passed' | 'failed', text?: string): Promise<unknown>;
  review(number: number, who: Person, verdict: 'approve' | 'object', text?: string): Promise<unknown>;
  mergeByHand(number: number, method: 'merge' | 'squash'): Promise<unknown>;
  closeByHand(number: number): Promise<unknown>;
  protect(rules: { approvals?: number; upToDate?: boolean }): Promise<unknown>;
}
