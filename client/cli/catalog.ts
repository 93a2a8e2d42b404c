import type { CommandDefinition } from './command.js';

export interface CatalogEntry {
  name: string;
  summary: string;
  /** Imports the command's file, whose exports are all commands. */
  file(): Promise<Record<string, CommandDefinition>>;
}

const entry = (name: string, summary: string, file: CatalogEntry['file']): CatalogEntry => ({ name, summary, file });

// The files that hold more than two commands.
const control = () => import('./commands/control.js');
const decide = () => import('./commands/decide.js');
const handoff = () => import('./commands/handoff.js');
const pages = () => import('./commands/pages.js');
const row = () => import('./commands/row.js');
const service = () => import('./commands/service.js');
const status = () => import('./commands/status.js');

/** Every command, under its heading in `wave help all`. The summaries are here so that help loads no command's file. */
export const CATALOG: Record<string, CatalogEntry[]> = {
  'Get started:': [
    entry('demo', 'run a real wave in a copy of a sample project', () => import('./commands/demo.js')),
    entry('init', 'write wave.config.json and a sample plan', () => import('./commands/init.js')),
    entry('doctor', 'check the set-up, and say how to fix each fault', () => import('./commands/doctor.js')),
    entry('completion', 'print the completion script for bash, zsh or fish', () => import('./commands/completion.js')),
  ],
  'Run a wave:': [
    entry('plan', 'show rows, readiness, conflicts and order', () => import('./commands/plan.js')),
    entry(
      'prepare',
      'have an agent make a plan of a file, folder or goal, or draft what issues lack',
      () => import('./commands/prepare.js'),
    ),
    entry('create', 'make a draft wave and claim its issues', () => import('./commands/start.js')),
    entry(
      'start',
      `run tasks: "sentences", a file such as TODO.md, or issues such as '#12'`,
      () => import('./commands/start.js'),
    ),
    entry('add', 'have more tasks join the open wave', () => import('./commands/add.js')),
    entry(
      'watch',
      'turn each labelled issue into a pull request, until cancelled',
      () => import('./commands/watch.js'),
    ),
    entry('pause', 'start no new agent', control),
    entry('resume', 'go on', control),
    entry('cancel', 'end the agents, save their work, park the rest', control),
  ],
  'See what happened:': [
    entry('status', 'what is ready, what runs and what needs you', status),
    entry('show', 'all that you need to decide about a row', row),
    entry('list', 'all waves', status),
    entry('inbox', 'every decision that waits, with its command', status),
    entry('wait', 'block until the wave settles', status),
    entry('spine', "the wave's full record", status),
    entry('logs', "the agents' transcripts, and the checks' output", row),
    entry('diff', "the row's change", row),
    entry('open', 'read changes and decide, on a live page in your browser', pages),
    entry('ui', 'serve the Temporal Web UI, until Ctrl-C', pages),
    entry('report', 'write the review page, frozen, as one HTML file', pages),
    entry('trace', 'write a bundle of its histories, briefs, logs and results', () => import('./commands/trace.js')),
    entry('replay', 'verify a bundle, with no server', () => import('./commands/trace.js')),
  ],
  'Decide:': [
    entry('tell', 'answer, redirect or revise a row: wave tell ROW "TEXT"', decide),
    entry('approve', 'say yes to a row that waits for it', decide),
    entry('take', "end a row's agent, and work in its worktree yourself", () => import('./commands/take.js')),
    entry('answer', "answer a Worker's or Reviewer's question", decide),
    entry('rule', 'rule on a disagreement, and review again', decide),
    entry('retry', 'run what failed once more', decide),
    entry('re-review', 'review again, at no cost to the cap', decide),
    entry('release', 'say that the human act is done', decide),
    entry('park', 'later: release the claim, keep the branch', decide),
    entry('abandon', 'never: the claim and the flag stay', decide),
    entry('disclose', 'add a disclosure', decide),
    entry(
      'dispose',
      'settle a disclosure as resolved-in-slice, scope-extension, filed:<id> or dropped:<reason>, or as open again. For a follow-up, "filed" adds it to the plan or tracker',
      () => import('./commands/dispose.js'),
    ),
  ],
  'Deliver:': [
    entry('revise', 'one more Worker round on the same PR', decide),
    entry('land', 'merge the reviewed rows', control),
    entry('close', 'archive a finished wave', () => import('./commands/close.js')),
    entry('clean', "remove Wave's leftover worktrees and refs", () => import('./commands/close.js')),
  ],
  'Wave after wave:': [
    entry('autonomous', 'run and land a whole plan or lane, wave after wave', () => import('./commands/launch.js')),
    entry('handoff', "record a finished wave, and the next one's context", handoff),
    entry('rehydrate', "list the next wave's context", handoff),
    entry('reset', 'start the next wave with that context', handoff),
  ],
  'Design first:': [
    entry('room', 'a war room: from a brief to a blueprint and a plan', () => import('./commands/room.js')),
  ],
  'Between agents:': [
    entry('coord', "read or write the agents' board", () => import('./commands/coord.js')),
    entry('feedback', "answer the agents' questions", () => import('./commands/feedback.js')),
    entry('dep', 'keep tickets between lanes', () => import('./commands/dep.js')),
  ],
  // The commands that wave-orchestration's users already type.
  'Wave files:': [
    entry('launch', "run a lane's unfinished wave files, each on the one before", () => import('./commands/launch.js')),
    entry('dashboard', "a lane's waves, and the latest on one screen", () => import('./commands/dashboard.js')),
    entry('upgrade', 'record this version of Wave, and report what to look at', () => import('./commands/upgrade.js')),
    entry('changelog', "Wave's releases", () => import('./commands/upgrade.js')),
  ],
  'The local service:': [
    entry('up', 'start the Temporal server and worker', service),
    entry('down', 'stop them; running agents go on', service),
    entry('worker', 'run a Temporal worker in the foreground', service),
  ],
};

export const COMMANDS: CatalogEntry[] = Object.values(CATALOG).flat();

/** The commands that `wave --help` describes. `wave help all` has the rest. */
export const LEADING: Record<string, string[]> = {
  'Every day:': ['start', 'status', 'show', 'tell', 'approve', 'land'],
  'Also:': ['demo', 'init', 'doctor', 'plan', 'add', 'watch', 'open', 'take', 'close'],
};

export async function loadCommand({ name, file }: CatalogEntry): Promise<CommandDefinition> {
  const definition = Object.values(await file()).find(({ usage }) => usage.split(' ')[0] === name);
  if (!definition) throw new Error(`The catalog names a file for \`wave ${name}\` that exports no such command.`);
  return definition;
}
