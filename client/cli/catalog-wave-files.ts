import type { CommandSpec } from './command.js';

const lane = { '--lane <lane>': 'the lane (default: defaultLane, or main)' };

export const NO_SANDBOX = { '--no-sandbox': 'run agents and checks with your own rights' };

export const WAVE_FILE_FLAGS = {
  '--codex-sandbox <mode>': "Codex's sandbox, for the agents of a wave file that name none",
  '--no-context7': 'fetch no library docs for a wave file',
};

/** Flags of wave-orchestration's for things that Wave does another way. Scripts that pass them still run. */
export const RETIRED_FLAGS = [
  ...['--timeout-minutes <value>', '--max-retries-per-wave <value>', '--max-attempts-per-wave <value>'],
  ...['--agent-rate-limit-retries <value>', '--agent-launch-stagger-ms <value>'],
  ...['--agent-rate-limit-base-delay-seconds <value>', '--agent-rate-limit-max-delay-seconds <value>'],
  ...['--terminal-surface <value>', '--keep-sessions', '--cleanup-sessions', '--keep-terminals'],
  ...['--orchestrator-id <value>', '--orchestrator-board <value>', '--no-orchestrator-board'],
  ...['--coordination-note <value>', '--resident-orchestrator', '--resume-control-state', '--no-telemetry'],
  ...['--state-file <value>', '--manifest-out <value>'],
];

/** The commands that wave-orchestration's users already type. */
export const WAVE_FILE_COMMANDS: CommandSpec[] = [
  {
    usage: 'launch',
    summary: "run a lane's unfinished wave files, each on the one before",
    flags: {
      ...lane,
      '--start-wave <number>': 'the first wave (default: the first that is not done)',
      '--end-wave <number>': 'the last wave (default: the last file)',
      '--auto-next': 'start at the first wave that is not done',
      '--executor <id>': 'for the agents that name none. With local, a smoke run with no model',
      ...WAVE_FILE_FLAGS,
      '--dry-run': 'write the prompts and launch-preview.json, and start nothing',
      '--no-dashboard': 'print plain lines in place of the live table',
      '--reconcile-status': 'show how far each wave has come, and start nothing',
      '--detach': 'return as soon as it runs',
      '--parallel <n>': 'agents at work at once',
      '--budget-usd <usd>': 'end its agents once this much is spent',
      '--allow-red': 'go on although the checks fail on the default branch',
      ...NO_SANDBOX,
    },
    retired: [...RETIRED_FLAGS, '--yes'],
  },
  {
    usage: 'dashboard',
    summary: "a lane's waves, and the latest on one screen",
    flags: { ...lane, '--watch': 'keep it up to date', '--attach <which>': 'the same as --watch' },
    retired: ['--dashboard-file <value>', '--message-board <value>', '--refresh-ms <value>'],
  },
  { usage: 'upgrade', summary: 'record this version of Wave, and report what to look at' },
  {
    usage: 'changelog',
    summary: "Wave's releases",
    flags: { '--since-installed': 'only those since this repository was set up or upgraded' },
  },
];
