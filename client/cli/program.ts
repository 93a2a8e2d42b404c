import { createRequire } from 'node:module';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { namingFullDisk } from '../../adapters/system/disk.js';
import { messageOf, UsageError, WaveError } from '../../domain/base/errors.js';
import { printable } from '../../domain/base/text.js';
import { CATALOG, type CommandModule, LEADING } from './catalog.js';
import type { CommandSpec, Outcome } from './command.js';
import { progress, type Terminal, terminal, withTerminal } from './terminal.js';

const DESCRIPTION = 'Runs a batch of coding tasks through coding agents, and returns reviewed pull requests.';

type Finish = (outcome: Outcome, json: boolean) => void;

function numberReader(flag: string): (value: string) => string | number {
  const whole = flag.endsWith('<n>');
  if (!whole && !/<(usd|seconds)>$/.test(flag)) return (value) => value;
  return (value) => {
    const amount = Number(value);
    if (Number.isFinite(amount) && amount > 0 && (!whole || Number.isInteger(amount))) return amount;
    throw new InvalidArgumentError(`It must be a ${whole ? 'whole ' : ''}number above 0.`);
  };
}

/** Commander's own messages, in the form of Wave's. */
const asSentence = (text: string): string => text.replace(/^error: (.)/, (_, first) => first.toUpperCase());

function print(outcome: Outcome, json: boolean): void {
  // JSON.stringify leaves these as they are, and some terminals obey them.
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const text =
    json && outcome.json !== undefined
      ? JSON.stringify(outcome.json, null, 2).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped)
      : printable(outcome.text);
  if (text) terminal().stdout.write(`${text}\n`);
}

function register(program: Command, spec: CommandSpec, finish: Finish): void {
  const command = program.command(spec.usage).description(spec.summary);
  command.showHelpAfterError(`Usage: wave ${spec.usage}. For its flags: wave ${command.name()} --help`);
  for (const [flag, help] of Object.entries(spec.flags ?? {})) {
    if (flag.endsWith('<list>'))
      command.option(flag, help, (value, earlier) => (earlier ? `${earlier},${value}` : value));
    else if (flag.endsWith('>')) command.option(flag, help, numberReader(flag));
    else command.option(flag, help);
  }
  for (const flag of spec.retired ?? []) {
    const option = new Option(flag).hideHelp();
    command.addOption(option).on(`option:${option.name()}`, () => {
      progress(`${option.long} is not needed in Wave, and is ignored.`);
    });
  }
  command.option('--json', 'print one JSON value').action(async () => {
    const { run }: CommandModule = await import(`./commands/${spec.file ?? command.name()}.js`);
    const options = command.opts();
    finish(await run({ command: command.name(), args: command.args, options }), options.json === true);
  });
}

const commandName = ({ usage }: CommandSpec): string => usage.split(' ')[0] ?? usage;

function overview(isAll: boolean): string {
  const all = Object.values(CATALOG).flat();
  const leading = Object.entries(LEADING).map(([heading, names]): [string, CommandSpec[]] => [
    heading,
    names.flatMap((name) => all.find((spec) => commandName(spec) === name) ?? []),
  ]);
  const groups = (isAll ? Object.entries(CATALOG) : leading).map(([heading, specs]) =>
    [heading, ...specs.map((spec) => `${commandName(spec).padEnd(12)}${spec.summary}`)].join('\n  '),
  );
  const more = `${isAll ? '' : 'Every command: wave help all. '}A command's flags: wave COMMAND --help\n`;
  return [`Usage: wave <command> [options]\n${DESCRIPTION}`, ...groups, more].join('\n\n');
}

function failure(error: unknown): Outcome | null {
  const exitCode = error instanceof UsageError || error instanceof CommanderError ? 2 : 1;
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
  for (const spec of Object.values(CATALOG).flat()) register(program, spec, finish);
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
