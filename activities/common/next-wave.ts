import type { Project } from '../../adapters/project/project.js';
import { surveyRepositories } from '../../adapters/sources/repositories.js';
import { saveTexts } from '../../adapters/sources/row-texts.js';
import { withLibraryDocs } from '../../adapters/sources/wave-files/context7.js';
import { InputError } from '../../domain/base/errors.js';
import type { CampaignInput } from '../../domain/series/campaign.js';
import { commonFiles } from '../../domain/series/handoff.js';
import { waveOfSeries } from '../../domain/series/state.js';
import type { WavePlan } from '../../domain/sources/common/wave-plan.js';
import { frozenPlan } from '../../domain/sources/common/wave-plan.js';
import type { Settings } from '../../domain/task/settings.js';
import type { SeriesWave } from '../../domain/wave/input.js';
import type { HostContext } from './context.js';

type Series = Pick<CampaignInput, 'identity' | 'state' | 'settings'> & Partial<Pick<CampaignInput, 'base'>>;

export const projectOf = ({ root, project }: HostContext, { settings }: Series): Project => ({
  root,
  name: project,
  config: settings.config,
  warnings: [],
  noSandbox: settings.flags.noSandbox,
});

/** A plan as a series' next wave, on the default branch as it is now. The rows' texts are kept on this host. */
export async function nextWaveOf(project: Project, plan: WavePlan, series: Series): Promise<SeriesWave> {
  if (plan.failures.length > 0) throw new InputError(plan.failures);
  const { identity, state, base } = series;
  const { texts } = await withLibraryDocs(project, plan);
  await saveTexts(project.root, waveOfSeries(identity.name, state.waves + 1), texts);
  const surveyed = await surveyRepositories(project, plan.rows);
  const anchor = base?.head ?? surveyed.anchor;
  const settings: Settings = {
    ...surveyed,
    anchor,
    flags: series.settings.flags,
    after: base?.pr,
    // A watch's wave takes rows for days, and files that were pinned to its start would be stale.
    context: state.watch ? undefined : { commit: anchor, files: commonFiles(project.config.handoff), specs: {} },
  };
  return { source: plan.source, title: plan.title, plan: frozenPlan(project.config, plan), settings };
}
