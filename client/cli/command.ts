import type { InferCommandArguments, InferOptions, Option } from '@commander-js/extra-typings';

/** What a command ends with. program.ts prints it. */
export interface CommandOutcome {
  /** Printed with `--json`. Undefined if the command has printed its one value itself. */
  json: unknown;
  /** Printed otherwise. Control characters are removed. */
  text: string;
  exitCode?: number;
}

export type Flag = Option<string, unknown, unknown, unknown>;

/** The values of a list of flags, as commander gives them: `--max-open <n>` is `maxOpen`. Every command has `--json`. */
export type FlagValues<Flags> = Flags extends readonly [
  Option<infer Usage, infer Preset, infer Default, infer Parsed>,
  ...infer Others,
]
  ? InferOptions<Record<never, never>, Usage, Default, Parsed, false, Preset> & FlagValues<Others>
  : { json?: true };

export interface CommandDefinition<Usage = string, Flags = readonly Flag[], Args = unknown[], Values = object> {
  /** The name and its arguments, as commander reads them: `logs [name] [row]`. */
  usage: Usage;
  flags?: Flags;
  /** Flags that are accepted with a notice, and do nothing. */
  retired?: string[];
  run(args: Args, flags: Values): Promise<CommandOutcome>;
}

/** Gives `run` the types of the arguments in `usage` and of the values of `flags`. */
export function defineCommand<Usage extends string, const Flags extends readonly Flag[] = []>(
  definition: CommandDefinition<Usage, Flags, InferCommandArguments<Usage>, FlagValues<Flags>>,
): CommandDefinition {
  return definition as CommandDefinition;
}
