import { relative } from 'node:path';
import { CONFIG_FILE } from '../../../domain/config-file.js';
import { AGENT_CLIS } from '../../../domain/descriptors/clis.js';
import { isTracker } from '../../../domain/descriptors/services.js';
import { blocks } from '../../../domain/markdown.js';
import { listed, shellWord } from '../../../domain/text.js';
import { type FoundForge, type InitResult, initProject } from '../../setup/init.js';
import type { Call, Outcome } from '../command.js';
import { hints } from '../render/columns.js';
import { confirm, isInteractive, progress } from '../terminal.js';

function renderForge({ forge, usesIssues }: InitResult): string[] {
  if (!forge) return [];
  const { kind, repo } = forge;
  const issues = usesIssues ? `those of ${repo}` : `not used. To take rows from them, set store.kind to "${kind}"`;
  return [
    `  PRs     on ${kind}, in ${repo}. To push nothing, set host.kind to "local"`,
    ...(isTracker(kind) ? [`  Issues  ${issues}`] : []),
  ];
}

function nextSteps({ root, written, forge, usesIssues, hasWaveFiles }: InitResult): string[] {
  const plan = written.includes('PLAN.md') ? ` ${shellWord(relative('.', `${root}/PLAN.md`))}` : '';
  const value = forge?.lookup ? `_CMD=${shellWord(forge.lookup)}` : '=…';
  return [
    ...(forge && !forge.isSet && written.includes(CONFIG_FILE) ? [`export ${forge.variable}${value}`] : []),
    // Agents start from a commit, and the documentation steward must find the matrix in it.
    ...(written.some((path) => path.startsWith('docs/')) ? [`git add docs ${CONFIG_FILE} && git commit`] : []),
    'wave doctor',
    hasWaveFiles && !plan
      ? 'wave launch --dry-run'
      : usesIssues
        ? 'wave plan --issues NUMBER,NUMBER'
        : `wave plan${plan}`,
  ];
}

function renderFindings(result: InitResult): string {
  const { agents, setup, checks, changelogs } = result;
  const titles = Object.values(AGENT_CLIS).map(({ title }) => title);
  return [
    `  Agents  ${listed(agents) || `none on PATH. Install ${listed(titles, 'or')}, and set executors.default`}`,
    `  Set-up  ${setup.join('; ') || 'none found. If a fresh checkout needs an install, add it to worktree.setup'}`,
    `  Checks  ${checks.join('; ') || 'none found. Add your tests to verify.profiles'}`,
    ...(changelogs.length > 0 ? [`  Shared  ${listed(changelogs)}: where two rows add lines, both are kept`] : []),
    ...renderForge(result),
  ].join('\n');
}

export async function run({
  options,
}: Call<{ adoptExisting?: boolean; waveFiles?: boolean; useIssues?: boolean }>): Promise<Outcome> {
  const offerIssues = async ({ repo }: FoundForge): Promise<boolean> =>
    options.useIssues || (isInteractive() && !options.json && confirm(`Take the tasks from the issues of ${repo}?`));
  const result = await initProject({ ...options, offerIssues });
  if (options.useIssues && !result.usesIssues)
    progress(
      'Warning: --use-issues needs a new configuration and an origin on github.com or gitea.com. Set store.kind yourself.',
    );
  const { root, written, kept } = result;
  const text = blocks(
    written.length > 0 && `Wrote ${listed(written)} in ${root}.`,
    written.includes(CONFIG_FILE) && renderFindings(result),
    kept.length > 0 && `Kept your ${listed(kept)}, unchanged.`,
    hints(nextSteps(result)),
  );
  return { json: result, text };
}
