import type { Project } from '../../adapters/project/project.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { UsageError } from '../../domain/base/errors.js';
import { SERIES_KINDS, type SeriesRecord, shownWaves } from '../../domain/series/state.js';
import type { Spine } from '../../domain/wave/spine.js';
import { withRows } from '../../history/journals/spine.js';
import { findWave, waveNames, workflowNames } from '../../history/waves/registry.js';
import { findSeries } from '../read/series.js';
import type { Session } from '../session/service.js';
import { LiveWave } from './live-wave.js';

export interface ShownWaves {
  spines: Spine[];
  series: SeriesRecord[];
}

/** Requests that come this soon after a reading share that reading, so more tabs make no more load. */
const FRESH_MS = 250;

/** Reads the waves that the page shows: the named one, or all that are open. A wave that ends stays in view. */
export class WaveReader {
  private readonly waves = new Map<string, LiveWave>();
  private readonly series = new Map<string, SeriesRecord>();
  private readAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly project: Project,
    private readonly session: Session,
    private readonly name: string | undefined,
  ) {}

  read(): Promise<ShownWaves> {
    return oneAtATime(`page:${this.project.root}`, async () => {
      if (performance.now() - this.readAt > FRESH_MS) {
        await this.refresh();
        this.readAt = performance.now();
      }
      return this.latest();
    });
  }

  /** The last reading, however old. */
  latest(): ShownWaves {
    const spines = [...this.waves.values()].map(({ spine }) => spine);
    return { spines: spines.sort((a, b) => a.createdAt - b.createdAt), series: [...this.series.values()] };
  }

  /** Makes the next reading include this row, which someone is looking at. */
  want(wave: string, row: string): void {
    this.waves.get(wave)?.want(row);
  }

  /** Makes the next request read afresh, as after a decision. */
  expire(): void {
    this.readAt = Number.NEGATIVE_INFINITY;
  }

  stop(): void {
    for (const wave of this.waves.values()) wave.stop();
  }

  private async refresh(): Promise<void> {
    const { project, name } = this;
    const { client } = this.session;
    const [openSeries, openWaves] = await Promise.all([
      name ? [name] : workflowNames(client, project, [...SERIES_KINDS], 'open'),
      name ? [name] : waveNames(client, project, 'open'),
      ...[...this.waves.values()].map((wave) => wave.refresh(client)),
    ]);
    for (const candidate of new Set([...this.series.keys(), ...openSeries])) {
      const isOver = this.series.get(candidate)?.state.ended || this.waves.has(candidate);
      const record = isOver ? null : await findSeries(client, project, candidate);
      if (record) this.series.set(candidate, record);
    }

    const ofSeries = [...this.series.values()].flatMap(shownWaves);
    // A series' closed waves are dropped, since a page may stay open for as long as a watch runs.
    for (const [wave, live] of this.waves) {
      const { wave: identity, view } = live.spine;
      if (view.status !== 'closed' || !this.series.has(identity.parent ?? '') || ofSeries.includes(wave)) continue;
      live.stop();
      this.waves.delete(wave);
    }
    const alone = openWaves.filter((wave) => !this.series.has(wave));
    for (const wave of new Set([...ofSeries, ...alone])) {
      if (this.waves.has(wave)) continue;
      // A series journals its next wave a moment before it starts it.
      const found = await findWave(client, project, wave).catch((error) =>
        error instanceof UsageError && wave !== name ? null : Promise.reject(error),
      );
      if (found) this.waves.set(wave, new LiveWave(project, await withRows(client, found)));
    }
  }
}
