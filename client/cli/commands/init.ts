import { join, relative } from 'node:path';
import { blocks } from '../../../domain/base/markdown.js';
import { clip, listed, shellWord } from '../../../domain/base/text.js';
import { AGENT_CLIS } from '../../../domain/config/descriptors/clis.js';
import { isTracker } from '../../../domain/config/descriptors/services.js';
import { CONFIG_FILE } from '../../../domain/config/file.js';
import { type FoundForge, type InitResult, initProject } from '../../setup/init.js';
import type { Call, Outcome } from '../command.js';
import { hints } from '../render/columns.js';
import { renderFinding } from '../render/findings.js';
import { initWithSkill } from '../skill.js';
import { confirm, interruptible, isInteractive, progress } from '../terminal.js';

const NEXT_LINE = `\n${' '.repeat(10)}`;

function renderForge({ forge, usesIssues, hasUnknownOrigin }: InitResult): string[] {
  if (hasUnknownOrigin)
    return [
      '  PRs     will be local files, and nothing is pushed: origin is on no forge that Wave knows, and did not answer as a Gitea.',
      '          If it is a forge, set host.kind to its kind. To push branches without PRs, set it to "git"',
    ];
  if (!forge) return [];
  const { kind, repo } = forge;
  const issues = usesIssues ? `those of ${repo}` : `not used. To take rows from them, set store.kind to "${kind}"`;
  return [
    `  PRs     on ${kind}, in ${repo}. To push nothing, set host.kind to "local"`,
    ...(forge.hasCi
      ? []
      : ['  CI      no file here sets one up. With host.ci at "none", a landing waits for no report']),
    ...(isTracker(kind) ? [`  Issues  ${issues}`] : []),
  ];
}

function taskSteps({ root, written, usesIssues, hasWaveFiles, taskFiles: [own] }: InitResult): string[] {
  const typed = (path: string): string => shellWord(relative('.', join(root, path)));
  if (written.includes('PLAN.md')) return [`wave plan ${typed('PLAN.md')}`];
  if (hasWaveFiles) return ['wave launch --dry-run'];
  if (usesIssues) return ['wave plan --issues NUMBER,NUMBER'];
  return own ? [`wave plan ${typed(own)}`, `wave start ${typed(own)}`] : ['wave plan'];
}

function nextSteps(result: InitResult): string[] {
  const { written, forge, setup, checks, tried } = result;
  const value = forge?.lookup ? `_CMD=${shellWord(forge.lookup)}` : '=…';
  return [
    ...(forge && !forge.isSet && written.includes(CONFIG_FILE) ? [`export ${forge.variable}${value}`] : []),
    // Agents start from a commit, and the documentation steward must find the matrix in it.
    ...(written.some((path) => path.startsWith('docs/')) ? [`git add docs ${CONFIG_FILE} && git commit`] : []),
    setup.length + checks.length > 0 && (tried.length === 0 || tried.some(({ status }) => status === 'fault'))
      ? 'wave doctor --try'
      : 'wave doctor',
    ...taskSteps(result),
  ];
}

export function renderFindings(result: InitResult): string {
  const { agents, setup, checks, reuse, leftOut, unread, changelogs } = result;
  const titles = Object.values(AGENT_CLIS).map(({ title }) => title);
  return [
    `  Agents  ${listed(agents) || `none on PATH. Install ${listed(titles, 'or')}, and set executors.default`}`,
    `  Set-up  ${setup.join(NEXT_LINE) || 'none found. If a fresh checkout needs an install, add it to worktree.setup'}`,
    ...(setup.length === 0
      ? []
      : [
          `  Reuse   ${reuse ? 'on: the set-up only installs, so rows take turns in checkouts that are set up' : 'off: the set-up seems to build the sources, so it runs in every checkout'}`,
        ]),
    `  Checks  ${checks.join(NEXT_LINE) || 'none found. Add your tests to verify.profiles'}`,
    ...(result.noSandbox ? [`  Sandbox ${result.noSandbox.replaceAll('\n', NEXT_LINE)}`] : []),
    ...leftOut.map(({ command, reason }) => `  Not run ${command}: ${reason}`),
    ...unread.map((fault) => `  Unread  ${fault}`),
    ...(changelogs.length > 0 ? [`  Shared  ${listed(changelogs)}: where two rows add lines, both are kept`] : []),
    ...renderForge(result),
  ].join('\n');
}

async function init({
  options,
}: Call<{ adoptExisting?: boolean; waveFiles?: boolean; useIssues?: boolean; try?: boolean }>): Promise<Outcome> {
  const offerIssues = async ({ repo }: FoundForge): Promise<boolean> =>
    options.useIssues || (isInteractive() && !options.json && confirm(`Take the tasks from the issues of ${repo}?`));
  const result = await interruptible((signal) => initProject({ ...options, offerIssues, progress, signal }));
  if (options.useIssues && !result.usesIssues)
    progress(
      'Warning: --use-issues needs a new configuration and an origin on github.com or a Gitea. Set store.kind yourself.',
    );
  const { root, written, kept, tried, taskFiles } = result;
  const text = blocks(
    written.length > 0 && `Wrote ${listed(written)} in ${root}.`,
    written.includes(CONFIG_FILE) && renderFindings(result),
    kept.length > 0 && `Kept your ${listed(kept)}, unchanged.`,
    taskFiles.length > 0 && `Found tasks of yours in ${clip(listed(taskFiles), 300)}.`,
    tried.map(renderFinding).join('\n'),
    hints(nextSteps(result)),
  );
  return { json: result, text, exitCode: tried.some(({ status }) => status === 'fault') ? 1 : 0 };
}

export const run = (call: Call<{ skill?: boolean; try?: boolean }>): Promise<Outcome> =>
  call.options.skill ? initWithSkill(call.options, () => init(call)) : init(call);
