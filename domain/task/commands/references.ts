// What a file that is no shell script names: modules, other files and commands. Paths are as written, less their
// endings.

import { entriesOf, textsOf } from './folder.js';

const LITERAL = /(["'`])((?:\\.|(?!\1)[^\\\n])*)\1/g;
const literalsIn = (text: string): string[] => [...text.matchAll(LITERAL)].map(([, , inside = '']) => inside);
const withoutComments = (text: string): string => text.replace(/^[ \t]*(\/\/|#|\/?\*).*/gm, '');

/** A Python module's path: `a.b` is `a/b`, and `..a` is `../a`. */
export const modulePath = (name: string): string =>
  name.replace(/^\.+|\./g, (dots, at) => (at > 0 ? '/' : dots === '.' ? './' : '../'.repeat(dots.length - 1)));

export function pythonImports(text: string): string[] {
  const statements = text.matchAll(/^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.+)/gm);
  return [...statements].flatMap(([, from, list = '']) => {
    const names = list.replace(/#.*| as +\w+/g, '').match(/[\w.]+/g) ?? [];
    return (from ? [from, ...names.map((name) => `${from.replace(/\b$/, '.')}${name}`)] : names).map(modulePath);
  });
}

export function importsOf(path: string, text: string): string[] {
  if (path.endsWith('.py')) return pythonImports(text);
  const found = withoutComments(text).matchAll(
    /\b(?:(?:from|import|require|load)\s*\(?\s*["'](\.[^"'\n]*)|require_relative\s*\(?\s*["']([^"'\n]*))/g,
  );
  return [...found].map(([, dotted, relative]) => dotted ?? relative ?? '');
}

const SPAWNS = /(spawn|exec|fork|popen)\w*\s*[(`]|subprocess\.|runpy\.|\b(system|run|call|sh)\s*[("']|\$`/i;
const COMMAND_START = /^((ba)?sh|node|tsx|python3?|ruby|npm|npx|pnpm|yarn|make)( |$)/;

/** Every string of a script that starts programs, since any may be a program's path. */
export const stringsOf = (text: string): string[] => (SPAWNS.test(text) ? literalsIn(withoutComments(text)) : []);

/** The commands that a script starts, as in `spawn('node', ['lint.js'])`. */
export function spawnedIn(text: string): string[] {
  const lines = SPAWNS.test(text) ? withoutComments(text).replace(/([,[(])\s*\n/g, '$1') : '';
  return lines.split('\n').flatMap((line) => {
    const command = literalsIn(line).join(' ');
    return SPAWNS.test(line) || COMMAND_START.test(command) ? command : [];
  });
}

const LOADING_KEY =
  /\b(?:setupFiles\w*|global(?:Setup|Teardown)|require|import|loader|extends?|inherit_from|presets?|plugins|pytest_plugins|(?:test)?(?:runner|environment|sequencer)|reporters?|bootstrap|supportFile|preload|helpers|configFile|ignorePath)["']?[ \t]*[:=]\s*(\[(?:[^[\]]|\[[^[\]]*\])*\]|(?:- .*\s*)+|.{0,300})/gi;

/** The files that a tool's settings have it load. The lists of what to check or pass over are not among them. */
export const loadedBy = (settings: string): string[] =>
  [...withoutComments(settings).matchAll(LOADING_KEY)].flatMap(
    ([, value = '']) => value.replaceAll('<rootDir>/', '').match(/[\w@./-]{2,}/g) ?? [],
  );

const COMMAND_KEY =
  /^(run|entry|shell|cmds?|commands?(_pre|_post)?|(\w+_)?scripts?|install|before_install|tasks|bash)$/;

/** The commands in the data of a CI service, a hook manager or a task runner, each with the folder that it runs in. */
export function commandsIn(data: unknown, dir = '.', isCommand = false): { command: string; dir: string }[] {
  if (Array.isArray(data))
    return [
      // The lines of one list share a shell.
      ...(isCommand ? [{ command: textsOf(data).join('\n'), dir }] : []),
      ...data.flatMap((item) => commandsIn(item, dir, isCommand && typeof item !== 'string')),
    ];
  if (typeof data === 'string') return isCommand ? [{ command: data, dir }] : [];
  const entries = entriesOf(data);
  const [here = dir] = textsOf(entries.find(([key]) => /^(working.directory|dir|cwd)$/.test(key))?.[1]);
  return entries.flatMap(([key, value]) => commandsIn(value, here, isCommand || COMMAND_KEY.test(key)));
}
