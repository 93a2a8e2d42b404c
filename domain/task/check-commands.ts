import { union, uniq } from 'es-toolkit';
import { matchesFile } from '../base/files.js';
import { shellWord } from '../base/text.js';
import type { Config } from '../config/config.js';
import { filesMeet } from './conflicts.js';
import type { RowSpec } from './plan-row.js';

function commandsOf(profiles: Config['verify']['profiles']): string[] {
  return profiles
    .flatMap((profile) => profile.commands)
    .map(({ command, cwd }) => (cwd && cwd !== '.' ? `cd ${shellWord(cwd)} && { ${command}\n}` : command));
}

/** The commands of the `verify` profiles that match one of the files; with no files given, of all profiles. */
export function verifyCommands({ verify }: Config, files?: readonly string[]): string[] {
  const matching = verify.profiles.filter(
    ({ appliesTo }) => !files || files.some((file) => matchesFile(appliesTo, file)),
  );
  return uniq(commandsOf(matching));
}

/** The row's own checks and those of the matching profiles, each once. */
export function checksFor(config: Config, spec: RowSpec, changed: readonly string[]): string[] {
  return union(spec.checks, verifyCommands(config, changed));
}

/** The checks that will run if the row changes the files that it owns. A row that names none may change any. */
export function expectedChecks({ verify }: Config, { files, checks }: RowSpec): string[] {
  const matching = verify.profiles.filter(({ appliesTo }) => files.length === 0 || filesMeet(files, appliesTo));
  return union(checks, commandsOf(matching));
}
