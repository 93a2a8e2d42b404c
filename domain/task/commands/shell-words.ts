// Enough of the shell's syntax to see which programs a text starts. Nothing that is read here is run.

const TOKEN =
  /#.*|\d*[<>]+&?[ \t]*[^\s;&|()]*|[;&|()\n]|(?:\$\([^()]*\)|\$\{[^}]*\}|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()<>])+/g;
const KEYWORD = /^(if|then|elif|else|fi|do|done|while|until|!|\{|\})$/;

const unquoted = (word: string): string =>
  word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g, (_, single, double, escaped) => {
    return single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped;
  });

/** The words of each simple command, without comments, redirections and keywords. */
export function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of text.replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    const words = commands.at(-1) ?? [];
    if (/^[;&|()\n]$/.test(token)) commands.push([]);
    else if (!/^(#|\d*[<>])/.test(token) && !(words.length === 0 && KEYWORD.test(token))) words.push(unquoted(token));
  }
  return commands.filter((words) => words.length > 0);
}

/** The commands in `$(…)` and backticks, of which a word holds only the output. */
export const substitutions = (text: string): string[] =>
  [...text.matchAll(/\$\(([^()]+)\)|`([^`]+)`/g)].map(([, plain, ticked]) => plain ?? ticked ?? '');

export const isAssignment = (word: string): boolean => /^\w+=/.test(word);

/** The words that are neither flags nor the values of the flags named. */
export const operands = (words: readonly string[], valued = /^$/): string[] =>
  words.filter((word, index) => !word.startsWith('-') && !valued.test(words[index - 1] ?? ' '));

/** The value of a flag, given after it or after "=". */
export function flagValue(words: readonly string[], flag: RegExp): string | undefined {
  const index = words.findIndex((word) => flag.test(word.split('=')[0] ?? ''));
  return index < 0 ? undefined : (/=(.*)/.exec(words[index] ?? '')?.[1] ?? words[index + 1]);
}
