// The build writes these scripts to dist/completions/. They need every command's flags, which take too long to load
// each time that a shell starts.
import { shellWord } from '../../domain/base/text.js';
import { ARCHIVE, PROJECTIONS } from '../../domain/views/documents/paths.js';
import { type CatalogEntry, COMMANDS, loadCommand } from './catalog.js';
import type { Flag } from './command.js';
import { flag } from './flags.js';

interface Completed {
  name: string;
  summary: string;
  /** Whether the first argument is a wave's name. */
  takesWave: boolean;
  takesPath: boolean;
  flags: Flag[];
}

const COMMON_FLAGS = [flag('--json', 'print one JSON value'), flag('--help', 'show its flags')];

async function describeCommand(entry: CatalogEntry): Promise<Completed> {
  const { usage, flags = [] } = await loadCommand(entry);
  const [, first = ''] = usage.split(' ');
  return {
    ...entry,
    takesWave: /^.name.$/.test(first),
    takesPath: /file|bundle/.test(first),
    flags: [...flags, ...COMMON_FLAGS],
  };
}

// From the projections, since a Tab must not start a server. Only plain names pass: bash expands what it is offered.
const LIST_WAVES = `cd "$(git rev-parse --show-toplevel 2>/dev/null)" && ls ${PROJECTIONS}/waves ${ARCHIVE} 2>/dev/null | sed -n "s/[.]md$//; /^[A-Za-z0-9][A-Za-z0-9_.-]*$/p" | sort -u`;

const names = (commands: Completed[]): string[] => commands.map(({ name }) => name);
const takingWaves = (commands: Completed[]): string[] => names(commands.filter(({ takesWave }) => takesWave));

/** For bash 3.2 too, which is what macOS has. */
function bash(commands: Completed[]): string {
  const flagCases = commands.map(
    ({ name, flags }) => `      ${name}) words='${flags.map(({ long }) => long).join(' ')}' ;;`,
  );
  return `_wave() {
  local word=\${COMP_WORDS[COMP_CWORD]} words=
  if [ "$COMP_CWORD" = 1 ]; then
    words='${names(commands).join(' ')} --help --version'
  elif [[ $word == -* ]]; then
    case \${COMP_WORDS[1]} in
${flagCases.join('\n')}
    esac
  elif [ "$COMP_CWORD" = 2 ]; then
    case \${COMP_WORDS[1]} in
      ${takingWaves(commands).join('|')}) words=$(${LIST_WAVES}) ;;
    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _wave wave`;
}

function zsh(commands: Completed[]): string {
  const described = (word: string, help: string): string => shellWord(`${word}:${help}`);
  const flagCases = commands.map(
    ({ name, flags }) =>
      `      ${name}) offers=(${flags.map((each) => described(`${each.long}`, each.description)).join(' ')}) ;;`,
  );
  return `#compdef wave
_wave() {
  local -a offers
  if (( CURRENT == 2 )); then
    offers=(${commands.map(({ name, summary }) => described(name, summary)).join(' ')})
  elif [[ $PREFIX == -* ]]; then
    case $words[2] in
${flagCases.join('\n')}
    esac
  elif (( CURRENT == 3 )); then
    case $words[2] in
      ${takingWaves(commands).join('|')}) offers=($(sh -c ${shellWord(LIST_WAVES)})) ;;
    esac
  fi
  if (( $#offers )); then _describe wave offers; else _files; fi
}
if [[ $funcstack[1] == _wave ]]; then _wave; else compdef _wave wave; fi`;
}

function fish(commands: Completed[]): string {
  const after = (words: string[]): string => `complete -c wave -n '__wave_command_is ${words.join(' ')}'`;
  return [
    'function __wave_command_is; set -l words (commandline -opc); contains -- "$words[2]" $argv; end',
    `function __wave_names; sh -c ${shellWord(LIST_WAVES)}; end`,
    'complete -c wave -f',
    `${after(names(commands.filter(({ takesPath }) => takesPath)))} -F`,
    `${after(takingWaves(commands))} -n 'test (count (commandline -opc)) = 2' -a '(__wave_names)'`,
    ...commands.flatMap(({ name, summary, flags }) => [
      `complete -c wave -n __fish_use_subcommand -a ${name} -d ${shellWord(summary)}`,
      ...flags.map(
        (each) => `${after([name])} -l ${each.name()}${each.required ? ' -rF' : ''} -d ${shellWord(each.description)}`,
      ),
    ]),
  ].join('\n');
}

/** For each shell, a script that completes commands, flags and waves' names. */
export async function completionScripts(): Promise<Record<string, string>> {
  const commands = await Promise.all(COMMANDS.map(describeCommand));
  return { bash: bash(commands), zsh: zsh(commands), fish: fish(commands) };
}
