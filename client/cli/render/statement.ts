import { redact } from '../../../adapters/system/secrets/secrets.js';
import { type AgentChoice, agentName } from '../../../domain/agents/outcome.js';
import { blocks } from '../../../domain/base/markdown.js';
import { count, listed } from '../../../domain/base/text.js';
import { verifyCommands } from '../../../domain/task/check-commands.js';
import { someFiles } from '../../../domain/task/evidence.js';
import type { Settings } from '../../../domain/task/settings.js';
import { spentOf } from '../../../domain/wave/spine.js';
import { parallelOf } from '../../../domain/wave/view.js';
import type { Joining } from '../../start/add.js';
import type { Statement } from '../../start/statement.js';
import { aligned } from './columns.js';
import { renderPlan } from './plan.js';

const agentNames = (choices: AgentChoice[]): string => [...new Set(choices.map(agentName))].join(', ');

const protectedFacts = (paths: Record<string, string[]>): string[][] =>
  Object.entries(paths).map(([row, own]) => ['Protected', `${row} may change ${own.join(', ')} without asking`]);

const commandFacts = (heading: string, commands: readonly string[]): string[][] =>
  commands.map((command, index) => [index ? '' : heading, redact(command)]);

const mergesFact = ({ flags, defaultBranch }: Settings): string[] => [
  'Merges',
  flags.land ? `each approved row, into ${defaultBranch}` : 'nothing: it opens pull requests',
];

const orderFacts = ({ store, tracker, labelled, maxOpen }: NonNullable<Statement['order']>): string[][] => [
  ['Takes', `each issue of ${tracker} that someone with write access labels ${listed(store.eligibility, 'or')}`],
  ['Labelled now', count(labelled, 'issue')],
  ['Most open', `${count(maxOpen, 'row')} at work or waiting for you`],
  ['Runs', 'until `wave cancel`, also with this terminal closed'],
];

export function renderJoining({ spine, plan, protectedPaths }: Joining): string {
  const { wave, view, settings } = spine;
  const budget =
    view.budgetUsd === null ? 'none' : `$${spentOf(spine).toFixed(2)} of $${view.budgetUsd.toFixed(2)} is spent`;
  const facts = [...protectedFacts(protectedPaths), ['Budget', budget], ...(settings ? [mergesFact(settings)] : [])];
  const paused = view.paused && 'It is paused, so they wait until it is resumed.';
  return `${blocks(renderPlan({ ...plan, title: `To join wave ${wave.name}` }), aligned(facts).join('\n'), paused)}\n`;
}

export function renderStatement({
  name,
  plan,
  settings,
  staffing,
  uncommitted,
  notes,
  allowRed,
  protectedPaths = {},
  order,
}: Statement): string {
  const { config, flags, defaultBranch, anchor } = settings;
  const checks = verifyCommands(config);
  const budget = flags.budgetUsd ?? config.budget.usd;
  const unseen = uncommitted.filter((file) => plan.source.kind !== 'plan' || file !== plan.source.path);
  const facts = [
    ...(order ? orderFacts(order) : [['Starts from', `${defaultBranch} at ${anchor.slice(0, 10)}`]]),
    ...Object.entries(settings.repos ?? {}).map(([repo, other]) => [
      'Also edits',
      `${repo}, from ${other.defaultBranch} at ${other.anchor.slice(0, 10)}`,
    ]),
    ...commandFacts('Set-up', config.worktree.setup),
    ...commandFacts('Checks', checks),
    ...(config.worktree.setup.length + checks.length > 0
      ? [
          [
            'First',
            `tries these on ${defaultBranch}, and ${allowRed ? 'starts even if one fails' : 'starts only if they pass'}`,
          ],
        ]
      : []),
    ['Worker', agentNames(staffing.worker)],
    ['Reviewer', agentNames(staffing.reviewer)],
    [
      'Sandbox',
      config.sandbox.enabled
        ? 'on, around agents, set-up, checks and hooks'
        : 'off: agents and checks run with your rights',
    ],
    ...protectedFacts(protectedPaths),
    ['Rows at once', String(parallelOf(settings))],
    ['Budget', budget ? `$${budget.toFixed(2)}${order ? ' in any 24 hours' : ''}` : 'none (--budget-usd sets one)'],
    mergesFact(settings),
    ...(unseen.length ? [['Uncommitted', `agents will not see ${someFiles(unseen)}`]] : []),
  ];
  return `${blocks(!order && renderPlan(plan), [`${order ? 'Watch' : 'Wave'} ${name}`, ...aligned(facts)].join('\n'), notes.join('\n'))}\n`;
}
