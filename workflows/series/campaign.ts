import { count, listed } from '../../domain/base/text.js';
import type { CampaignEntry, CampaignInput, CampaignProgress } from '../../domain/series/campaign.js';
import { latest } from '../../domain/series/state.js';
import type { Carried } from '../../domain/wave/carry.js';
import type { Settlement } from '../../domain/wave/signals.js';
import { activitiesOn } from '../common/activities.js';
import { journal } from '../common/journal.js';
import { runSeries } from './series.js';
import { Cancelled, type SeriesEnding, SeriesRun } from './series-run.js';

/** One run of a campaign, which holds one wave. */
class CampaignRun extends SeriesRun<CampaignInput> {
  private progress: CampaignProgress;
  private base: CampaignInput['base'];

  constructor(first: CampaignInput, entries: readonly CampaignEntry[]) {
    super(first, entries);
    this.base = first.base;
    this.progress = latest(entries, 'progress')?.progress ?? { lease: first.lease, asking: first.asking, rows: null };
  }

  override get input(): CampaignInput {
    const { lease, asking, rows } = this.progress;
    const pending = lease.pending.filter((id) => !rows?.includes(id));
    return { ...super.input, base: this.base, asking, lease: { pending, taken: [...lease.taken, ...(rows ?? [])] } };
  }

  /** Notes the rows that have joined the latest wave, and which waves have a question open. */
  protected override onSettlement({ wave, questions, rows = [] }: Settlement): void {
    const { asking, rows: known } = this.progress;
    if (this.first.work.kind === 'rows' && wave === this.latest && known && rows.length > known.length)
      this.advance({ rows });
    if (asking.includes(wave) !== questions > 0)
      this.advance({ asking: questions > 0 ? [...asking, wave] : asking.filter((other) => other !== wave) });
  }

  private advance(change: Partial<CampaignProgress>): void {
    this.progress = journal({ type: 'progress', progress: { ...this.progress, ...change } }).progress;
  }

  /** Plans one wave, runs it and hands it off. Returns how the campaign ends, if it does. */
  async runWave(): Promise<SeriesEnding | null> {
    while (!this.progress.rows) {
      const ending = await this.planWave();
      if (ending) return this.rest(() => this.progress.asking.length === 0).then(() => ending);
    }
    const { work, settings } = this.first;
    const lands = settings.flags.land === true;
    const settlement = await this.awaitWave(
      ({ delivered, landed }) => (lands ? landed : delivered),
      (unfinished) => this.addReadyRows(unfinished),
    );
    // Wave files build on each other, so none follows one that was not delivered.
    if (work.kind === 'files' && !settlement.pr) throw new Cancelled();
    this.base = lands || !settlement.pr ? null : { head: settlement.pr.head, pr: settlement.pr.url };
    if (work.kind === 'rows') await this.attempt('Hand off', (a) => a.handOff(this.input, settlement.wave));
    if (lands && settlement.openDisclosures + settlement.questions === 0)
      this.tell(settlement.wave, { action: 'close' });
    return null;
  }

  /** A row whose blockers have landed does not wait behind another row's stop. */
  private async addReadyRows({ wave, at }: Settlement): Promise<void> {
    const { first, input } = this;
    if (first.work.kind !== 'rows' || first.settings.flags.pinned?.fixedWaves || !input.lease.pending.length) return;
    // If the planning fails, the rows wait for the next wave, whose planning says why.
    const [planned] = await Promise.allSettled([
      activitiesOn(first.identity.home, 'Look for rows that can join').planJoining(input, wave),
    ]);
    if (planned.status === 'fulfilled' && planned.value)
      await this.send(wave, 'add', { ...planned.value, settledAt: at });
  }

  /** Starts the next wave, or returns how the campaign ends. After a wait it does neither, and is called again. */
  private async planWave(): Promise<SeriesEnding | null> {
    const { first } = this;
    const next = await this.attempt('Plan the next wave', (a) => a.planNextWave(this.input));
    if (next.kind === 'none') {
      const why = next.stuck.length
        ? `No row that is left can run. ${next.stuck.join('. ')}.`
        : 'Its source is finished.';
      return { why, finished: next.stuck.length === 0 };
    }
    if (first.maxWaves !== null && this.state.waves >= first.maxWaves)
      return { why: `It has run its ${count(first.maxWaves, 'wave')} (--max-waves).`, finished: true };
    if (next.kind === 'unleased') {
      const rows = listed(next.rows.map(({ id, title }) => `${id} (${title})`));
      await this.ask('new-rows', `These rows appeared after it started: ${rows}. Run and land them too?`, 'resume');
      const { lease } = this.progress;
      this.advance({ lease: { ...lease, pending: [...lease.pending, ...next.rows.map(({ id }) => id)] } });
    } else if (this.halted || this.state.cancelled) {
      // After a long pause, the source and the default branch are read again.
      await this.mayGoOn();
    } else {
      this.advance({ rows: next.rows });
      await this.startWave(next.wave);
    }
    return null;
  }
}

/** Runs wave after wave until the source is finished. */
export function campaign(start: CampaignInput | Carried): Promise<void> {
  return runSeries(start, CampaignRun, (run) => run.runWave());
}
