import { matchesFile } from '../base/files.js';
import { shellWord } from '../base/text.js';
import type { Config } from '../config/config.js';
import { filesMeet } from './conflicts.js';
import type { RowSpec } from './plan-row.js';

/** The commands of the `verify` profiles that match one of the files; with no files given, of all profiles. */
export function verifyCommands({ verify }: Config, files?: readonly string[]): string[] {
  const commands = verify.profiles
    .filter(({ appliesTo }) => !files || files.some((file) => matchesFile(appliesTo, file)))
    .flatMap((profile) => profile.commands)
    .map(({ command, cwd }) => (cwd && cwd !== '.' ? `cd ${shellWord(cwd)} && { ${command}\n}` : command));
  return [...new Set(commands)];
}

/** The row's own checks and those of the matching profiles, each once. */
export function checksFor(config: Config, spec: RowSpec, changed: readonly string[]): string[] {
  return [...new Set([...spec.checks, ...verifyCommands(config, changed)])];
}

/** The checks that will run if the row changes the files that it owns. A row that names none may change any. */
export function expectedChecks(config: Config, spec: RowSpec): string[] {
  const anywhere = spec.files.length === 0;
  const profiles = config.verify.profiles.filter(({ appliesTo }) => anywhere || filesMeet(spec.files, appliesTo));
  return [...new Set([...spec.checks, ...verifyCommands({ ...config, verify: { ...config.verify, profiles } })])];
}
