import { LRUCache } from 'lru-cache';
import { rowEnvironment } from '../../adapters/worktrees/make/shell.js';
import type { Job, RowRef, Workspace } from '../../adapters/worktrees/place/place.js';
import { clip } from '../../domain/base/text.js';
import type { WorkerBriefInput } from '../../domain/briefs/worker.js';
import type { OwnershipScope } from '../../domain/task/ownership.js';
import type { RowSpec } from '../../domain/task/plan-row.js';
import { isCarried, STAGES, stageOf } from '../../domain/task/stages.js';
import { inboxOf, renderInbox } from '../../domain/views/documents/coordination.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readRow, readWave, withRows } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';
import type { WorkerAssignment } from './agents.js';
import { mergedWork } from './role-duties.js';

const MOST_BLOCKERS = 10;

/** Reads what a row's activities must know of the rest of their wave. */
export class WaveFacts {
  /** By the wave's run. Sending the plan with each row would square the size of history. */
  private readonly plans = new LRUCache<string, OwnershipScope>({ max: 20 });

  constructor(private readonly context: HostContext) {}

  private async spineOf(wave: string): Promise<Spine> {
    const spine = await readWave(this.context.client, this.context.project, wave);
    if (!spine?.settings) throw new Error(`Wave ${wave} has not started.`);
    return spine;
  }

  /** A wave's plan changes only by new rows, so it is read again only for a row that it lacks. */
  async planOf({ wave, run, row }: RowRef): Promise<OwnershipScope> {
    const known = this.plans.get(run);
    if (known?.rows.some(({ id }) => id === row)) return known;
    const spine = await this.spineOf(wave);
    const plan = { ...spine.plan, source: spine.wave.source };
    this.plans.set(run, plan);
    return plan;
  }

  /** What each of a row's blockers did and decided. */
  async blockersWork({ ref, spec }: Job): Promise<string[]> {
    const ids = spec.part ? [] : spec.waitsOn.slice(0, MOST_BLOCKERS);
    if (!ids.length) return [];
    const spine = await this.spineOf(ref.wave);
    const describe = async (blocker: RowSpec): Promise<string> => {
      const { reports, answers } = (await readRow(this.context.client, spine, blocker)).record;
      const { summary = '', judgmentCalls = [] } = reports.at(-1)?.report ?? {};
      const decided = [...judgmentCalls, ...answers.map(({ question, answer }) => `${question} ${answer}`)];
      const lead = `${blocker.id} (${blocker.title}): ${clip(summary, 1000)}`;
      return clip([lead, ...decided.map((text) => `Decided: ${text}`)].join('\n'), 2500);
    };
    return Promise.all(spine.plan.rows.filter(({ id }) => ids.includes(id)).map(describe));
  }

  /** A Worker's inbox and, for a closing role, the work of the rows before it. */
  async newsFor(
    workspace: Workspace,
    { job: { ref, spec }, anchor, hasMail }: WorkerAssignment,
  ): Promise<Pick<WorkerBriefInput, 'inbox' | 'merged'>> {
    // Reading the wave's history for every row would square the cost of a large wave.
    if (!hasMail && stageOf(spec) < 0) return {};
    const spine = await this.spineOf(ref.wave);
    const inbox = renderInbox(inboxOf(spine.view, spec.id));
    if (stageOf(spec) <= STAGES.indexOf('implementer') || !isCarried(spec)) return { inbox };
    await rowEnvironment(workspace);
    return { inbox, merged: await mergedWork(workspace, await withRows(this.context.client, spine), spec, anchor) };
  }
}
