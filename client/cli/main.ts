#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { namingFullDisk } from '../../adapters/system/disk.js';
import { messageOf, UsageError, WaveError } from '../../domain/errors.js';
import { printable } from '../../domain/text.js';
import { CATALOG, type CommandModule, LEADING } from './catalog.js';
import type { CommandSpec, Outcome } from './command.js';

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
  const text = json
    ? JSON.stringify(outcome.json, null, 2).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped)
    : printable(outcome.text);
  if (text) process.stdout.write(`${text}\n`);
  process.exitCode = outcome.exitCode ?? 0;
}

function register(program: Command, spec: CommandSpec): void {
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
      process.stderr.write(`${option.long} is not needed in Wave, and is ignored.\n`);
    });
  }
  command.option('--json', 'print one JSON value').action(async () => {
    const { run }: CommandModule = await import(`./commands/${spec.file ?? command.name()}.js`);
    const options = command.opts();
    print(await run({ command: command.name(), args: command.args, options }), options.json === true);
  });
}

const commandName = ({ usage }: CommandSpec): string => usage.split(' ')[0] ?? usage;

function overview(): string {
  const all = Object.values(CATALOG).flat();
  const isAll = process.argv[2] === 'help' && process.argv[3] === 'all';
  const leading = Object.entries(LEADING).map(([heading, names]): [string, CommandSpec[]] => [
    heading,
    names.flatMap((name) => all.find((spec) => commandName(spec) === name) ?? []),
  ]);
  const groups = (isAll ? Object.entries(CATALOG) : leading).map(([heading, specs]) =>
    [heading, ...specs.map((spec) => `${commandName(spec).padEnd(12)}${spec.summary}`)].join('\n  '),
  );
  const more = `${isAll ? '' : 'Every command: wave help all. '}A command's flags: wave COMMAND --help\n`;
  return [`Usage: wave <command> [options]\n${program.description()}`, ...groups, more].join('\n\n');
}

function report(error: unknown): void {
  const exitCode = error instanceof UsageError || error instanceof CommanderError ? 2 : 1;
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return;
  } else {
    const expected = error instanceof UsageError || error instanceof WaveError || !process.env.WAVE_DEBUG;
    process.stderr.write(`${printable(expected ? messageOf(error) : String((error as Error).stack))}\n`);
  }
  const problems = error instanceof UsageError && 'problems' in error ? error.problems : undefined;
  print(
    { json: { error: asSentence(messageOf(error)), problems }, text: '', exitCode },
    process.argv.includes('--json'),
  );
}

const { version }: { version: string } = createRequire(import.meta.url)('wave-runner/package.json');
const program = new Command('wave')
  .description('Runs a batch of coding tasks through coding agents, and returns reviewed pull requests.')
  .version(version)
  .configureOutput({ outputError: (text, write) => write(printable(asSentence(text))) })
  .exitOverride();
for (const spec of Object.values(CATALOG).flat()) register(program, spec);
program.helpInformation = overview;

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on('error', () => process.exit());
const words = process.argv.slice(2);
await program
  .parseAsync(words.join(' ') === 'help all' ? ['--help'] : words, { from: 'user' })
  .catch((error) => report(namingFullDisk(error)));
// Libraries leave timers behind, which would hold the prompt back.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));
