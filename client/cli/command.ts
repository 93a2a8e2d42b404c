/** What a command's `run` is given. Each file under commands/ exports one such function. */
export interface Call<Options = object> {
  /** The word that the user typed, for files that serve several commands. */
  command: string;
  args: string[];
  options: Options & { json?: boolean };
}

export interface Outcome {
  /** Printed with `--json`. Undefined if the command has printed its one value itself. */
  json: unknown;
  /** Printed otherwise. Control characters are removed. */
  text: string;
  exitCode?: number;
}

export interface CommandSpec {
  /** The name and its arguments, as commander reads them. */
  usage: string;
  summary: string;
  /** Flags with their help. One that takes `<n>`, `<usd>` or `<seconds>` is read as a positive number. */
  flags?: Record<string, string>;
  /** The file under commands/, where it is not named after the command. */
  file?: string;
  /** Flags that are accepted with a notice, and do nothing. */
  retired?: string[];
}
