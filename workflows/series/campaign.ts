import { continueAsNew } from '@temporalio/workflow';
import { count, listed } from '../../domain/base/text.js';
import type { CampaignEntry, CampaignInput, CampaignProgress } from '../../domain/series/campaign.js';
import { latest, type SeriesEntry } from '../../domain/series/state.js';
import { type Carried, isCarriedRun } from '../../domain/wave/carry.js';
import type { Settlement } from '../../domain/wave/signals.js';
import { activitiesOn } from '../common/activities.js';
import { readPast } from '../common/carry.js';
import { journal } from '../common/journal.js';
import { Mailbox } from '../common/mailbox.js';
import { Cancelled, Series, type SeriesEnding } from './series.js';

/** One run of a campaign, which holds one wave. */
class CampaignRun {
  readonly series: Series;
  private progress: CampaignProgress;
  private base: CampaignInput['base'];

  constructor(
    private readonly first: CampaignInput,
    entries: readonly CampaignEntry[],
  ) {
    this.series = new Series(first, entries);
    this.base = first.base;
    this.progress = latest(entries, 'progress')?.progress ?? { lease: first.lease, asking: first.asking, rows: null };
    this.series.onSettlement = ({ wave, questions, rows = [] }) => {
      const { asking, rows: known } = this.progress;
      if (first.work.kind === 'rows' && wave === this.series.latest && known && rows.length > known.length)
        this.advance({ rows });
      if (asking.includes(wave) !== questions > 0)
        this.advance({ asking: questions > 0 ? [...asking, wave] : asking.filter((other) => other !== wave) });
    };
  }

  /** The campaign as it is now, and so the input of its next run. */
  get current(): CampaignInput {
    const { first, series, base } = this;
    const { lease, asking, rows } = this.progress;
    const pending = lease.pending.filter((id) => !rows?.includes(id));
    const settings = { ...first.settings, config: series.config };
    return {
      ...first,
      settings,
      base,
      asking,
      lease: { pending, taken: [...lease.taken, ...(rows ?? [])] },
      state: series.state,
    };
  }

  private advance(change: Partial<CampaignProgress>): void {
    this.progress = journal({ type: 'progress', progress: { ...this.progress, ...change } }).progress;
  }

  /** Plans one wave, runs it and hands it off. Returns how the campaign ends, if it does. */
  async runWave(): Promise<SeriesEnding | null> {
    while (!this.progress.rows) {
      const ending = await this.startWave();
      if (ending) return this.series.rest(() => this.progress.asking.length === 0).then(() => ending);
    }
    const { series } = this;
    const { work, settings } = this.first;
    const lands = settings.flags.land === true;
    const settlement = await series.awaitWave(
      ({ delivered, landed }) => (lands ? landed : delivered),
      (unfinished) => this.fillWait(unfinished),
    );
    // Wave files build on each other, so none follows one that was not delivered.
    if (work.kind === 'files' && !settlement.pr) throw new Cancelled();
    this.base = lands || !settlement.pr ? null : { head: settlement.pr.head, pr: settlement.pr.url };
    if (work.kind === 'rows') await series.attempt('Hand off', (a) => a.handOff(this.current, settlement.wave));
    if (lands && settlement.openDisclosures + settlement.questions === 0)
      series.tell(settlement.wave, { action: 'close' });
    return null;
  }

  /** A row whose blockers have landed does not wait behind another row's stop. */
  private async fillWait({ wave, at }: Settlement): Promise<void> {
    const { series, first, current } = this;
    if (first.work.kind !== 'rows' || first.settings.flags.pinned?.fixedWaves || !current.lease.pending.length) return;
    // If this fails, the rows wait for the next wave, whose planning says why.
    const [planned] = await Promise.allSettled([
      activitiesOn(first.identity.home, 'Look for rows that can join').planJoining(current, wave),
    ]);
    if (planned.status === 'fulfilled' && planned.value)
      await series.send(wave, 'add', { ...planned.value, settledAt: at });
  }

  /** It may also return having started nothing, and is then called again. */
  private async startWave(): Promise<SeriesEnding | null> {
    const { series, first } = this;
    const next = await series.attempt('Plan the next wave', (a) => a.planNextWave(this.current));
    if (next.kind === 'none') {
      const why = next.stuck.length
        ? `No row that is left can run. ${next.stuck.join('. ')}.`
        : 'Its source is finished.';
      return { why, finished: next.stuck.length === 0 };
    }
    if (first.maxWaves !== null && series.state.waves >= first.maxWaves)
      return { why: `It has run its ${count(first.maxWaves, 'wave')} (--max-waves).`, finished: true };
    if (next.kind === 'unleased') {
      const rows = listed(next.rows.map(({ id, title }) => `${id} (${title})`));
      await series.ask('new-rows', `These rows appeared after it started: ${rows}. Run and land them too?`, 'resume');
      const { lease } = this.progress;
      this.advance({ lease: { ...lease, pending: [...lease.pending, ...next.rows.map(({ id }) => id)] } });
    } else if (series.halted || series.state.cancelled) {
      // After a long pause, the source and the default branch are read again.
      await series.mayGoOn();
    } else {
      this.advance({ rows: next.rows });
      await series.startWave(next.wave);
    }
    return null;
  }
}

/** Runs wave after wave until the source is finished. */
export async function campaign(start: CampaignInput | Carried): Promise<void> {
  const mailbox = new Mailbox('control', 'decide', 'settlement');
  const { input, entries, unhandled } = await readPast<CampaignInput, CampaignEntry>(start);
  const run = new CampaignRun(input, entries);
  if (isCarriedRun(start)) journal<SeriesEntry>({ type: 'carried' });
  mailbox.open(run.series.handlers, unhandled);
  await run.series.run(() => run.runWave());
  if (!run.series.state.ended) await continueAsNew<typeof campaign>(run.current);
}
