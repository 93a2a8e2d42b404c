import { NO_SANDBOX, RETIRED_FLAGS, WAVE_FILE_COMMANDS, WAVE_FILE_FLAGS } from './catalog-wave-files.js';
import type { Call, CommandSpec, Outcome } from './command.js';

export interface CommandModule {
  run(call: Call): Promise<Outcome>;
}

const issues = { '--issues <ids>': 'take these issues, separated by commas' };
const label = { '--label <label>': 'take the open issues with this label' };
const choosing = { ...issues, ...label, '--milestone <name>': 'take the open issues of this milestone' };
const narrowing = {
  '--limit <n>': 'take at most this many rows',
  '--ready-only': 'take only the rows that can start at once',
};
const naming = {
  '--name <name>': "the wave's name (default: the date and the plan's title)",
  '--lane <lane>': 'one wave is in flight per lane (default: main)',
};
const drafting = {
  ...choosing,
  ...naming,
  ...narrowing,
  '--skip-unready': 'leave out the rows that fail readiness',
};
const reason = { '--reason <text>': 'why; it goes on the record' };
const executor = { '--executor <id>': 'the agent program to use' };
const model = { '--model <model>': 'the model for every agent' };
const staffed = {
  '--yes': 'do not ask',
  '--detach': 'return as soon as it runs',
  '--parallel <n>': 'rows at work at once',
  '--allow-red': 'go on although the checks fail on the default branch',
  ...NO_SANDBOX,
  ...executor,
  ...model,
};
const running = { ...staffed, '--budget-usd <usd>': 'end its agents once this much is spent' };
const land = { '--land': 'merge each row as it is approved' };
const byNumber = { '--lane <lane>': "a wave file's lane", '--wave <number>': "a wave file's number" };
const said = {
  '--summary <text>': 'what it says',
  '--detail <text>': 'more',
  '--target <list>': 'agent:<id> or capability:<name>',
};
const decision = (usage: string, summary: string, flags: Record<string, string> = reason): CommandSpec => ({
  usage,
  summary,
  flags,
  file: 'decide',
});

/** Every command, under its heading in `wave --help`. Only the file of the one that runs is loaded. */
export const CATALOG: Record<string, CommandSpec[]> = {
  'Get started:': [
    {
      usage: 'demo',
      summary: 'run a real wave in a copy of a sample project',
      flags: {
        '--yes': 'answer its gates for you',
        '--executor <id>': 'use a real agent in place of scripted ones',
        '--room': 'run a war room',
        ...NO_SANDBOX,
      },
    },
    {
      usage: 'init',
      summary: 'write wave.config.json and a sample plan',
      flags: {
        '--adopt-existing': 'keep the configuration and plans that are there, and add no sample',
        '--wave-files': 'write a sample wave file and the role prompts, in place of the plan',
        '--use-issues': "take the rows from the issues of origin's forge",
        '--skill': 'install the Agent Skill, with which your own coding agent runs Wave',
        '--try': 'run the set-up and the checks once in a fresh checkout, and time them',
      },
    },
    {
      usage: 'doctor',
      summary: 'check the set-up, and say how to fix each fault',
      flags: { '--try': 'also run the set-up and the checks once in a fresh checkout, and time them' },
    },
    { usage: 'completion <shell>', summary: 'print the completion script for bash, zsh or fish' },
  ],
  'Run a wave:': [
    {
      usage: 'plan [tasks...]',
      summary: 'show rows, readiness, conflicts and order',
      flags: { ...choosing, ...narrowing },
    },
    {
      usage: 'prepare [file]',
      summary: 'have an agent make a plan of a file, folder or goal, or draft what issues lack',
      flags: {
        ...issues,
        '--goal <text>': 'draft a plan for this',
        '--yes': 'do not ask',
        ...NO_SANDBOX,
        ...executor,
        ...model,
      },
    },
    { usage: 'create [tasks...]', summary: 'make a draft wave and claim its issues', flags: drafting },
    {
      usage: 'start [tasks...]',
      summary: `run tasks: "sentences", a file such as TODO.md, or issues such as '#12'`,
      flags: {
        ...drafting,
        ...running,
        ...land,
        '--goal <text>': 'have an agent write a plan for this, and run that',
        '--dry-run': 'write the briefs and launch previews, and start nothing',
      },
    },
    {
      usage: 'add [tasks...]',
      summary: 'have more tasks join the open wave',
      flags: {
        ...choosing,
        '--name <name>': 'the wave, where several are open',
        '--after <list>': 'the rows that they wait on',
        '--limit <n>': narrowing['--limit <n>'],
        '--skip-unready': drafting['--skip-unready'],
        '--yes': running['--yes'],
      },
    },
    {
      usage: 'watch',
      summary: 'turn each labelled issue into a pull request, until cancelled',
      flags: {
        '--label <label>': 'the label to watch (default: store.eligibility)',
        '--budget-usd-per-day <usd>': 'the most that it may spend in any 24 hours (required)',
        '--max-open <n>': 'take no more while this many rows are at work or wait for you (default: 10)',
        '--name <name>': "the watch's name (default: watch)",
        ...staffed,
        ...land,
      },
    },
    { usage: 'pause [name]', summary: 'start no new agent', file: 'control' },
    { usage: 'resume [name]', summary: 'go on', flags: { '--budget-usd <usd>': 'the new budget' }, file: 'control' },
    { usage: 'cancel [name]', summary: 'end the agents, save their work, park the rest', file: 'control' },
  ],
  'See what happened:': [
    {
      usage: 'status [name]',
      summary: 'what is ready, what runs and what needs you',
      flags: { '--watch': 'keep it up to date' },
    },
    {
      usage: 'show [name] [row]',
      summary: 'all that you need to decide about a row',
      flags: { '--diff': 'with its diff' },
    },
    { usage: 'list', summary: 'all waves' },
    { usage: 'inbox', summary: 'every decision that waits, with its command' },
    { usage: 'wait [name]', summary: 'block until the wave settles', flags: { '--timeout <seconds>': 'then exit 4' } },
    { usage: 'spine [name]', summary: "the wave's full record" },
    {
      usage: 'logs [name] [row]',
      summary: "the agents' transcripts, and the checks' output",
      flags: { '-f, --follow': 'keep printing' },
    },
    { usage: 'diff [name] [row]', summary: "the row's change" },
    {
      usage: 'open [name]',
      summary: 'read changes and decide, on a live page in your browser',
      flags: { '--port <n>': 'serve it on this port', '--no-browser': 'only print its address' },
    },
    { usage: 'ui [name]', summary: 'serve the Temporal Web UI, until Ctrl-C' },
    {
      usage: 'report [name]',
      summary: 'write the review page, frozen, as one HTML file',
      flags: { '--out <file>': 'where to write it' },
    },
    {
      usage: 'trace [name]',
      summary: 'write a bundle of its histories, briefs, logs and results',
      flags: { '--out <folder>': 'a new or empty folder to write it to' },
    },
    { usage: 'replay <bundle>', summary: 'verify a bundle, with no server' },
  ],
  'Decide:': [
    decision('tell [name] [rows-and-text...]', 'answer, redirect or revise a row: wave tell ROW "TEXT"', {}),
    decision('approve [name] [rows...]', 'say yes to a row that waits for it'),
    {
      usage: 'take [name] [row]',
      summary: "end a row's agent, and work in its worktree yourself",
      flags: { '--done': 'hand it back, to be committed, checked and reviewed', ...reason },
    },
    decision('answer [name] [rows-and-text...]', "answer a Worker's or Reviewer's question", {
      '--criterion <n>': 'the criterion to rewrite',
      '--rewrite <text>': 'its new wording',
    }),
    decision('rule [name] [rows...]', 'rule on a disagreement, and review again'),
    decision('retry [name] [rows...]', 'run what failed once more', { ...reason, ...executor }),
    decision('re-review [name] [rows...]', 'review again, at no cost to the cap', {
      ...reason,
      ...executor,
      '--anchor <rev>': 'the commit to diff against',
    }),
    decision('release [name] [rows...]', 'say that the human act is done'),
    decision('park [name] [rows...]', 'later: release the claim, keep the branch'),
    decision('abandon [name] [rows...]', 'never: the claim and the flag stay'),
    decision('disclose [name] [rows-and-text...]', 'add a disclosure', {}),
    {
      usage: 'dispose [name] [ref] [disposition]',
      summary:
        'settle a disclosure as resolved-in-slice, scope-extension, filed:<id> or dropped:<reason>, or as open again. For a follow-up, "filed" adds it to the plan or tracker',
      flags: { '--all': 'settle every open one: wave dispose NAME --all DISPOSITION' },
    },
  ],
  'Deliver:': [
    decision('revise [name] [rows-and-text...]', 'one more Worker round on the same PR', {}),
    {
      usage: 'land [name] [rows...]',
      summary: 'merge the reviewed rows',
      flags: { '--over-comments': 'also over requests for changes and line comments' },
    },
    { usage: 'close [name]', summary: 'archive a finished wave' },
    { usage: 'clean', summary: "remove Wave's leftover worktrees and refs", flags: { '--dry-run': 'only list them' } },
  ],
  'Wave after wave:': [
    {
      usage: 'autonomous [file]',
      summary: 'run and land a whole plan or lane, wave after wave',
      flags: {
        ...issues,
        ...naming,
        ...running,
        '--max-waves <n>': 'end after this many waves',
        ...WAVE_FILE_FLAGS,
      },
      retired: [...RETIRED_FLAGS, '--dashboard'],
    },
    { usage: 'handoff [name]', summary: "record a finished wave, and the next one's context" },
    {
      usage: 'rehydrate',
      summary: "list the next wave's context",
      flags: { '--print': "write the files' contents", '--yes': 'do not ask' },
    },
    {
      usage: 'reset',
      summary: 'start the next wave with that context',
      flags: { ...naming, ...running, ...land },
      file: 'rehydrate',
    },
  ],
  'Design first:': [
    {
      usage: 'room <init|run|pivot> <name> [text]',
      summary: 'a war room: from a brief to a blueprint and a plan',
      flags: {
        '--size <size>': 'init: quick, standard or full',
        ...running,
        '--voids <list>': 'pivot: the decisions that it voids',
      },
    },
  ],
  'Between agents:': [
    {
      usage: 'coord <show|inbox|render|post> [name]',
      summary: "read or write the agents' board",
      flags: {
        ...byNumber,
        '--agent <id>': 'whose inbox, or who posts',
        '--kind <kind>': 'request, clarification-request, decision, …',
        ...said,
        '--id <id>': 'the record to change',
        '--status <status>': 'open, acknowledged, resolved, …',
        '--depends-on <list>': 'the records that it answers or cites',
        '--dry-run': 'send nothing',
      },
    },
    {
      usage: 'feedback <list|show|respond> [name]',
      summary: "answer the agents' questions",
      flags: {
        ...byNumber,
        '--pending': 'only the unanswered',
        '--id <id>': 'the question',
        '--response <text>': 'your answer',
        '--operator <name>': 'who answers',
      },
    },
    {
      usage: 'dep <post|show|resolve|render>',
      summary: 'keep tickets between lanes',
      flags: {
        ...byNumber,
        '--owner-lane <lane>': 'the lane that must do it',
        '--owner-wave <number>': 'and its wave',
        '--requester-lane <lane>': 'the lane that needs it',
        '--requester-wave <number>': 'and its wave',
        '--agent <id>': 'who asks',
        ...said,
        '--required': 'it blocks closure on both sides',
        '--id <id>': 'the ticket',
      },
    },
  ],
  'Wave files:': WAVE_FILE_COMMANDS,
  'The local service:': [
    {
      usage: 'up',
      summary: 'start the Temporal server and worker',
      flags: { '--at-login': 'also at each login, through systemd or launchd' },
    },
    {
      usage: 'down',
      summary: 'stop them; running agents go on',
      flags: {
        '--at-login': 'also undo `wave up --at-login`',
        '--here': "stop only this checkout's Temporal worker",
        '--yes': "do not ask before halting other repositories' waves",
      },
    },
    { usage: 'worker', summary: 'run a Temporal worker in the foreground' },
  ],
};

/** What `wave --help` describes. `wave help all` has the rest. */
export const LEADING: Record<string, string[]> = {
  'Every day:': ['start', 'status', 'show', 'tell', 'approve', 'land'],
  'Also:': ['demo', 'init', 'doctor', 'plan', 'add', 'watch', 'open', 'take', 'close'],
};
