// Which programs a shell command starts, worked out from a checkout's files without running anything. `npm test` is
// followed into package.json, `make check` into the Makefile, and a shell script into its text, until only real
// programs are left. Wave uses the result to choose a project's checks, and to find the files that a check depends on.

import picomatch from 'picomatch';
import type { Folder } from './folder.js';
import { makefilesOf, type Runner, readTargets } from './makefile.js';
import { membersOf, runsPreScripts, scriptsOf } from './packages.js';
import { baseName, joinPath } from './paths.js';
import { flagValue, isAssignment, operands, simpleCommands } from './shell-words.js';

/** A program that a command starts in the end, through whatever scripts, targets and wrappers. */
export interface ProgramCall {
  /** The program as it was written, with its folder if it had one. */
  path: string;
  program: string;
  args: string[];
  /** Where the program runs, from the top of the checkout. */
  dir: string;
  /** The `bin` folder of the Python environment that was activated for the call, or the tool that chooses one. */
  python: string | null;
  /** A package manager has put the package's own programs on the PATH. */
  inPackage: boolean;
  /** The shell script that holds the call, from the top of the checkout. */
  file: string | null;
}

/** What commands pass through on the way to their calls. A name is listed even if nothing defines it yet. */
export class CommandTrace {
  /** Scripts of a package.json, and targets of a Makefile or justfile. */
  readonly scripts = new Set<string>();
  readonly targets = new Set<string>();
  /** The folders in which scripts and targets were looked up. */
  readonly folders = new Set<string>();
  readonly makefiles = new Set<string>();
  readonly shellScripts = new Set<string>();
  /** Each text is followed once, however many ways lead to it. */
  readonly followed = new Set<string>();

  /** A shell script that `enters` refuses is a call like any other program. */
  constructor(readonly enters: (path: string) => boolean) {}
}

interface Scope extends Pick<ProgramCall, 'python' | 'inPackage' | 'file'> {
  trace?: CommandTrace;
  folder: Folder;
  /** The scripts and targets on the way here, so that a circle ends. */
  through: string[];
}

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const VALUED =
  /^(--(filter|workspace|prefix|dir|cwd|directory|with|python|group|extra|package|project|source|rcfile)|-[FCpu])$/;
const WRAPPER = /^(env|cross-env|time|exec|command|nice|nyc|c8|npx|pnpx|bunx|uvx|xvfb-run|corepack)$/;

const enter = (scope: Scope, name: string, text: string): ProgramCall[] => {
  const step = `${scope.folder.path} ${name}`;
  if (scope.through.includes(step) || scope.trace?.followed.has(`${step} ${text}`)) return [];
  scope.trace?.followed.add(`${step} ${text}`);
  return walk(text, { ...scope, through: [...scope.through, step] });
};

function lookUp({ trace }: Scope, folder: Folder, name: string): boolean {
  for (const each of [`pre${name}`, name, `post${name}`]) trace?.scripts.add(each);
  trace?.folders.add(folder.path);
  return scriptsOf(folder).has(name);
}

function script(scope: Scope, folder: Folder, name: string, manager: string, args: string[] = []): ProgramCall[] {
  const scripts = scriptsOf(folder);
  if (!lookUp(scope, folder, name)) return [];
  const names = runsPreScripts(scope.folder, manager) ? [`pre${name}`, name, `post${name}`] : [name];
  return names.flatMap((each) => {
    const text = [scripts.get(each) ?? '', ...(each === name ? args : [])].join(' ');
    return enter({ ...scope, folder, inPackage: true, file: null }, each, text);
  });
}

function ofPackageManager(manager: string, given: string[], scope: Scope): ProgramCall[] | null {
  // To pnpm, -w is the workspace's root, and takes no value.
  const args = given.map((word) => (manager === 'npm' && word === '-w' ? '--workspace' : word));
  const words = operands(args, VALUED);
  const verb = words.find(
    (word, index) => !/^(run(-script)?|workspaces?|foreach)$/.test(word) && words[index - 1] !== 'workspace',
  );
  if (!verb || (manager === 'bun' && words[0] === 'test')) return null;
  const rest = args.slice(args.indexOf(verb) + 1);
  if (/^(exec|dlx|x)$/.test(verb)) return resolve(fromProgram(rest), { ...scope, inPackage: true });
  const folder = scope.folder.at(flagValue(args, /^(--(prefix|dir|cwd)|-C)$/) ?? '.');
  const isWide = args.some((word) => /^(-r|--recursive|-ws|(--)?workspaces?|--filter|-F)(=|$)/.test(word));
  const name = verb === 't' ? 'test' : verb;
  const owners = (isWide ? membersOf(folder) : [folder]).filter((owner) => lookUp(scope, owner, name));
  const passed = manager === 'npm' ? (rest.includes('--') ? rest.slice(rest.indexOf('--') + 1) : []) : rest;
  if (owners.length > 0 && !/^(\w+ (install|publish)|npm ci)$/.test(`${manager} ${words[0]}`))
    return owners.flatMap((owner) => script(scope, owner, name, manager, passed));
  // pnpm, Yarn and Bun run a package's program by its name alone.
  const isOwn = manager === 'npm' || words[0] !== verb || /^(i|install|add|publish|audit|link|pack|dedupe)$/.test(verb);
  return isOwn ? null : resolve([verb, ...rest], { ...scope, inPackage: true });
}

function ofMakefile(runner: Runner, args: string[], scope: Scope): ProgramCall[] | null {
  const folder = scope.folder.at(flagValue(args, /^(-C|--directory)$/) ?? '.');
  const file = flagValue(args, /^(-f|--(make|just)?file)$/);
  const targets = readTargets(folder, runner, file);
  const asked = operands(args, VALUED).filter((word) => word !== file && !isAssignment(word) && !/^\d+$/.test(word));
  const named = asked.filter((word) => targets.has(word));
  const isDefault = asked.length === 0;
  const all = new Set(isDefault ? [...targets.keys()].filter((name) => !name.startsWith('.')).slice(0, 1) : named);
  for (const name of all) for (const need of targets.get(name)?.needs ?? []) all.add(need);
  for (const name of [...asked, ...all]) scope.trace?.targets.add(name);
  for (const name of makefilesOf(folder, runner, file)) scope.trace?.makefiles.add(joinPath(folder.path, name));
  scope.trace?.folders.add(folder.path);
  if (all.size === 0) return null;
  return [...all].flatMap((name) => {
    const body = targets.get(name)?.body ?? '';
    // As a rule each line has a shell of its own, so a `cd` ends with its line.
    const texts = targets.has('.ONESHELL') || /^\s*#!/.test(body) ? [body] : body.split('\n');
    return texts.flatMap((text) => enter({ ...scope, folder, file: null }, `${runner} ${name}`, text));
  });
}

function ofTaskRunner(program: string, args: string[], scope: Scope): ProgramCall[] | null {
  const { folder } = scope;
  if (/^(turbo|lerna|nx)$/.test(program)) {
    const names = args.flatMap((word) => word.replace(/^--targets?=/, '').split(','));
    const calls = membersOf(folder).flatMap((member) => names.flatMap((name) => script(scope, member, name, 'npm')));
    return calls.length > 0 ? calls : null;
  }
  if (program === 'concurrently')
    return operands(args, /^(-[nc]|--names)$/).flatMap((text) =>
      walk(text.replace(/^(npm|pnpm|yarn):/, 'run-s '), scope),
    );
  if (!/^(run-[sp]|npm-run-all2?)$/.test(program)) return null;
  const asPath = (name: string): string => name.replaceAll(':', '/');
  return operands(args).flatMap((task) => {
    const [pattern = '', ...passed] = task.trim().split(' ');
    const names = [...scriptsOf(folder).keys()].filter(
      (name) => pattern && picomatch.isMatch(asPath(name), asPath(pattern)),
    );
    return names.flatMap((name) => script(scope, folder, name, 'npm', passed));
  });
}

function ofShell(path: string, args: string[], scope: Scope): ProgramCall[] | null {
  const isShell = /^((ba|da|z)?sh|source|\.)$/.test(baseName(path));
  const [first = ''] = operands(args);
  if (isShell && args.some((word) => /^-\w*c$/.test(word))) return walk(first, scope);
  const file = isShell ? first : path.includes('/') ? path : '';
  // A build tool's wrapper only fetches the tool, and stands for it.
  if (jvmToolOf(file)) return isShell ? resolve(args.slice(args.indexOf(file)), scope) : null;
  const text = scope.folder.read(file);
  const isScript = text.startsWith('#!') ? /^#!.*\b(ba|da|z)?sh\b/.test(text) : file.endsWith('.sh');
  const full = joinPath(scope.folder.path, file);
  if (!text || !(isShell || isScript) || scope.trace?.enters(full) === false) return null;
  scope.trace?.shellScripts.add(full);
  return enter({ ...scope, file: full }, file, text);
}

const fromProgram = (args: string[]): string[] => args.slice(args.indexOf(operands(args, VALUED)[0] ?? ''));

function resolve(words: string[], outer: Scope): ProgramCall[] {
  const start = words.findIndex((word) => !isAssignment(word));
  if (start < 0) return [];
  const scope = { ...outer, python: activated(words.slice(0, start)) ?? outer.python };
  const [path = '', ...args] = words.slice(start);
  const program = baseName(path.replace(/^\$\{\w+\}(?=\w)/, '')).replace(/(?<=.)@.*/, '');
  if (WRAPPER.test(program) && args.length > 0 && args[0] !== '-v') {
    const python = args.includes('VIRTUAL_ENV') ? '.venv/bin' : program === 'uvx' ? 'uv' : scope.python;
    return resolve(fromProgram(args), { ...scope, python, inPackage: scope.inPackage || /(np|bun)x$/.test(program) });
  }
  if (/^(uv|poetry|pdm|pipenv|hatch|pipx)$/.test(program) && args[0] === 'run' && args.length > 1) {
    const python = args.includes('--active') ? scope.python : program;
    return resolve(fromProgram(args.slice(1)), { ...scope, python });
  }
  const inner = PACKAGE_MANAGER.test(program)
    ? ofPackageManager(program, args, scope)
    : program === 'make' || program === 'just'
      ? ofMakefile(program, args, scope)
      : (ofTaskRunner(program, args, scope) ?? ofShell(path, args, scope));
  const { folder, python, inPackage, file } = scope;
  return inner ?? [{ path, program, args, dir: folder.path, python, inPackage, file }];
}

/** The `bin` folder that these words put first on PATH. */
function activated([first = '', ...rest]: string[]): string | undefined {
  if (/^(\.|source)$/.test(first)) return /^(.*)\/activate$/.exec(rest[0] ?? '')?.[1];
  const assignments = first === 'export' ? rest : [first, ...rest].every(isAssignment) ? [first, ...rest] : [];
  return assignments.flatMap(
    (word) => /^PATH=(?:\$\{?PWD\}?\/|\$\(pwd\)\/)?([^:]*env[^:]*\/bin):/.exec(word)?.[1] ?? [],
  )[0];
}

function walk(text: string, outer: Scope): ProgramCall[] {
  let scope = outer;
  return simpleCommands(text).flatMap((words) => {
    const python = activated(words);
    if (python) scope = { ...scope, python };
    else if (words[0] === 'cd') scope = { ...scope, folder: scope.folder.at(words[1] ?? '.') };
    else return resolve(words, scope);
    return [];
  });
}

/** What a shell command would start in that folder, as far as the checkout's files tell. */
export const callsOf = (
  folder: Folder,
  command: string,
  trace?: CommandTrace,
  file: string | null = null,
): ProgramCall[] => walk(command, { folder, through: [], python: null, inPackage: false, file, trace });

/** `mvn` or `gradle`, for a path to either or to its wrapper. */
export const jvmToolOf = (path: string): string | undefined => /(?:^|\/)(mvn|gradle)w?$/.exec(path)?.[1];
