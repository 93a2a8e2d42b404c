// The `wave` command. catalog.ts lists each command in one line, with its summary and its file under commands/. That
// file holds the command's arguments, typed flags and body, and is loaded only when the command is typed, which keeps
// `wave --help` quick. A body calls the library and returns a `CommandOutcome`, which this file prints as text or as JSON. A
// body prints and asks through terminal.ts, so that a test can run it with no process of its own.
import { createRequire } from 'node:module';
import { Command, CommanderError, Option } from '@commander-js/extra-typings';
import { namingFullDisk } from '../../adapters/system/disk.js';
import { messageOf, UsageError, WaveError } from '../../domain/base/errors.js';
import { printable } from '../../domain/base/text.js';
import { CATALOG, type CatalogEntry, COMMANDS, LEADING, loadCommand } from './catalog.js';
import type { CommandOutcome } from './command.js';
import { InterruptedError, progress, type Terminal, terminal, withTerminal } from './terminal.js';

const DESCRIPTION = 'Runs a batch of coding tasks through coding agents, and returns reviewed pull requests.';

type Finish = (outcome: CommandOutcome, json: boolean) => void;

/** Commander's own messages, in the form of Wave's. */
const asSentence = (text: string): string => text.replace(/^error: (.)/, (_, first) => first.toUpperCase());

function print(outcome: CommandOutcome, json: boolean): void {
  // JSON.stringify does not escape C1 controls and direction marks, and some terminals obey them.
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const text =
    json && outcome.json !== undefined
      ? JSON.stringify(outcome.json, null, 2).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped)
      : printable(outcome.text);
  if (text) terminal().stdout.write(`${text}\n`);
}

async function register(program: Command, entry: CatalogEntry, finish: Finish): Promise<void> {
  const { usage, flags = [], retired = [], run } = await loadCommand(entry);
  const command = program.command(usage).description(entry.summary);
  command.showHelpAfterError(`Usage: wave ${usage}. For its flags: wave ${entry.name} --help`);
  for (const flag of flags) command.addOption(flag);
  for (const flag of retired) {
    const option = new Option(flag).hideHelp();
    command.addOption(option).on(`option:${option.name()}`, () => {
      progress(`${option.long} is not needed in Wave, and is ignored.`);
    });
  }
  command.option('--json', 'print one JSON value').action(async () => {
    const values: { json?: boolean } = command.opts();
    finish(await run(command.processedArgs, values), values.json === true);
  });
}

function overview(isAll: boolean): string {
  const leading = Object.entries(LEADING).map(([heading, names]): [string, CatalogEntry[]] => [
    heading,
    names.flatMap((name) => COMMANDS.filter((entry) => entry.name === name)),
  ]);
  const groups = (isAll ? Object.entries(CATALOG) : leading).map(([heading, entries]) =>
    [heading, ...entries.map(({ name, summary }) => `${name.padEnd(12)}${summary}`)].join('\n  '),
  );
  const more = `${isAll ? '' : 'Every command: wave help all. '}A command's flags: wave COMMAND --help\n`;
  return [`Usage: wave <command> [options]\n${DESCRIPTION}`, ...groups, more].join('\n\n');
}

function failure(error: unknown): CommandOutcome | null {
  const isUsage = error instanceof UsageError || error instanceof CommanderError;
  const exitCode = error instanceof InterruptedError ? 130 : isUsage ? 2 : 1;
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return null;
  } else {
    const expected = error instanceof UsageError || error instanceof WaveError || !process.env.WAVE_DEBUG;
    progress(expected ? messageOf(error) : String((error as Error).stack));
  }
  const problems = error instanceof UsageError && 'problems' in error ? error.problems : undefined;
  return { json: { error: asSentence(messageOf(error)), problems }, text: '', exitCode };
}

async function execute(words: string[]): Promise<number> {
  const { stdout, stderr } = terminal();
  const { version }: { version: string } = createRequire(import.meta.url)('wave-runner/package.json');
  const program = new Command('wave')
    .description(DESCRIPTION)
    .version(version)
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError: (text, write) => write(printable(asSentence(text))),
    })
    .exitOverride();
  let exitCode = 0;
  const finish: Finish = (outcome, json) => {
    print(outcome, json);
    exitCode = outcome.exitCode ?? 0;
  };
  // Commander needs only the names of the other commands, to suggest one for a mistyped word.
  const [typed] = words.flatMap((word) => COMMANDS.filter(({ name }) => name === word));
  for (const entry of COMMANDS) {
    if (entry === typed) await register(program, entry, finish);
    else program.command(entry.name);
  }
  const wantsAll = words.join(' ') === 'help all';
  program.helpInformation = () => overview(wantsAll);

  await program.parseAsync(wantsAll ? ['--help'] : words, { from: 'user' }).catch((error) => {
    const outcome = failure(namingFullDisk(error));
    if (outcome) finish(outcome, words.includes('--json'));
  });
  return exitCode;
}

/** Runs one command line on the terminal, and returns its exit code. The folder and environment are the process's. */
export function run(on: Terminal, words: string[]): Promise<number> {
  return withTerminal(on, () => execute(words));
}
