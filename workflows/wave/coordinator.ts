import { condition, workflowInfo } from '@temporalio/workflow';
import { isEqual } from 'es-toolkit';
import { applyPost, judgePost, MOST_POSTS } from '../../domain/wave/coordination/posting.js';
import { concerns, type Post, Ticket } from '../../domain/wave/coordination/records.js';
import { triageRecords } from '../../domain/wave/coordination/triage.js';
import { activitiesOn } from '../common/activities.js';
import type { WaveRun } from './wave-run.js';

/** Keeps a wave's coordination records and tickets in its journal. */
export class Coordinator {
  private informed = false;
  private posts: number;

  constructor(private readonly run: WaveRun) {
    this.posts = run.view.receipts.filter(({ record }) => record).length;
  }

  /** A wave file's wave starts no row until it has heard which tickets are open. */
  async askForTickets(): Promise<void> {
    if (this.run.wave.source.kind !== 'wave-file') return;
    await activitiesOn(null, 'Ask for the tickets').subscribe(workflowInfo().workflowId);
    await condition(() => this.informed);
  }

  /** Takes a post, and returns null or the reason for refusing it. */
  accept(post: Post): string | null {
    const { run } = this;
    if (this.posts >= MOST_POSTS && post.response === undefined) return `A wave takes at most ${MOST_POSTS} posts.`;
    const posting = { post, records: run.view.records, rows: run.rows, now: Date.now() };
    const refusal = judgePost(posting);
    if (refusal !== null) return refusal;

    this.posts += 1;
    for (const [index, record] of applyPost(posting).entries())
      run.write({ type: 'coordinated', record, requestId: index === 0 ? post.requestId : undefined });
    this.triage();
    run.changed = true;
    return null;
  }

  hearTickets(payload: unknown): void {
    const { run } = this;
    const { lane, source } = run.wave;
    const all = Ticket.array().safeParse(payload).data;
    if (!all || source.kind !== 'wave-file') return;
    const own = all
      .filter((ticket) => concerns(ticket, lane, source.number))
      .sort((a, b) => Number(b.required) - Number(a.required));
    // One journal entry holds all the tickets, and must stay small.
    const tickets = own.slice(0, 25).map((ticket) => ({ ...ticket, detail: '', targets: [] }));
    if (!isEqual(tickets, run.view.tickets)) run.write({ type: 'tickets', tickets });
    this.informed = true;
    run.changed = true;
  }

  triage(): void {
    const { run } = this;
    const preferred = run.settings?.config.capabilityRouting.preferredAgents ?? {};
    for (const record of triageRecords({ board: run.board, preferred, now: Date.now() }))
      run.write({ type: 'coordinated', record, requestId: undefined });
  }
}
