import type { QueueReport } from '../../domain/wave/landing/messages.js';
import type { WaveNow } from '../../domain/wave/landing/snapshot.js';
import { upkeep } from '../../domain/wave/landing/upkeep.js';
import { chooseRows } from '../../domain/wave/scheduling.js';
import { type News, QueueLink } from './queue-link.js';
import type { WaveRun } from './wave-run.js';

/** A wave's merge queues: one for each repository that its rows edit. */
export class Queues {
  private readonly links: QueueLink[] = [];

  constructor(
    private readonly run: WaveRun,
    private readonly runKey: string,
  ) {}

  /** The links are made on demand, since a draft learns its rows' repositories only when it is launched. */
  private get all(): QueueLink[] {
    const { run, links } = this;
    for (const repo of new Set(run.rows.map((row) => row.repo ?? ''))) {
      const name = links.length ? `@queue-${links.length + 1}` : '@queue';
      if (!links.some(({ input }) => input.repo === repo))
        links.push(new QueueLink(run, { wave: run.wave, run: this.runKey, repo, name }));
    }
    return links;
  }

  private news(): [QueueLink, News][] {
    const { board, settings, view, candidates, working, halted } = this.run;
    if (!settings) return [];
    const now = (): WaveNow => {
      const quiet = !working.length && !chooseRows(board, { parallel: 1, halted }).length;
      return { board, settings, view, candidates, quiet, hasTracker: this.run.hasTracker };
    };
    return this.all.flatMap((link) => {
      const news = link.news(now);
      return news ? [[link, news]] : [];
    });
  }

  /** Whether a queue is at work, or has news waiting. */
  hasWork(): boolean {
    return this.links.some(({ isBusy }) => isBusy) || this.news().length > 0;
  }

  /** `isAwaited` says that a row cannot start before the queues are done. */
  async send(isAwaited: boolean): Promise<void> {
    // Rows that must first be stopped or returned are seen to before the queue hears of them.
    if (upkeep(this.run.board, this.run.candidates).length) return;
    const mayWait = !isAwaited && this.run.working.length > 0;
    const due = this.news().filter(([link, news]) => !(mayWait && link.putsOff(news)));
    await Promise.all(due.map(([link, { snapshot }]) => link.send(snapshot)));
  }

  hear(report: QueueReport | undefined): void {
    if (report) this.links.find(({ input }) => input.repo === report.repo)?.hear(report);
  }

  async close(): Promise<void> {
    await Promise.all(this.links.map((link) => link.close()));
  }
}
