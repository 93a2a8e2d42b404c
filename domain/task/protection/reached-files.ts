// Follows commands to every file of the repository that they run or take their settings from.

import { uniq } from 'es-toolkit';
import { shellWord } from '../../base/text.js';
import type { Config } from '../../config/config.js';
import { CommandTrace, callsOf, type ProgramCall } from '../commands/calls.js';
import { dig, entriesOf, type Folder, filesLike, textsOf } from '../commands/folder.js';
import { LIFE_CYCLE, membersOf, scriptsOf } from '../commands/packages.js';
import { baseName, dirName, joinPath } from '../commands/paths.js';
import { commandsIn, importsOf, loadedBy, modulePath, spawnedIn, stringsOf } from '../commands/references.js';
import { flagValue, operands, substitutions } from '../commands/shell-words.js';
import { isCheckTool, isPythonTool, toolOf } from '../commands/tools.js';
import { isFixture, isToolSettings } from './by-name.js';
import { isManifest } from './manifests/manifests.js';
import { isTestFile } from './test-files.js';

const INTERPRETER =
  /^((ba|da|z)?sh|source|\.|node|tsx|ts-node|vite-node|zx|deno|bun|python[\d.]*|ruby|perl|php|pwsh|elixir)$/;
const STARTS_MORE =
  /^((ba|da|z)?sh|node|tsx|python[\d.]*|ruby|npm|npx|pnpm|yarn|bun|make|just|pytest|vitest|jest|mocha)$/;
/** Programs that take a script's name without running it. */
const ONLY_READS = /^(echo|printf|cat|grep|ls|cp|mv|rm|chmod|git|test|\[+|sed|diff|wc|shellcheck|shfmt|which|command)$/;
const INSTALLER = /^(pip[\d.]*|uv|poetry|conda)$/;
const LOADS =
  /^(-[cpr]|--(config(-?file|-path|uration)?|project|require|import|(experimental-)?loader|preload|rcfile|settings|ignore-path|env-file(-if-exists)?|setup\w*|(test-)?(reporter|global-setup)|file|bootstrap|init-script))$/;
const CODE = /\.([cm]?[jt]sx?|py|rb|pl|php|(ba|z)?sh|ps1|exs)$/;
const SHELL_SCRIPT = /\.(ba|z)?sh$/;
const ENDINGS = ['', ...'.js .mjs .cjs .ts .mts .cts .tsx .json .rb .py /index.js /index.ts /__init__.py'.split(' ')];

const TOOLING_FOLDER = /(^|\/)(\.[^/]+|scripts?|tools?|tooling|ci|hack|build|configs?|tasks|xtask)\//;
const SOURCE_FOLDER = /(^|\/)(src|source|lib|app|pkg|cmd|internal|dist|examples?|docs?|bench\w*)\//;
const TOOLING_NAME = /(^|[._-])(run|runner|all|ci|checks?|lint|verify|setup|install|config|helpers?)([._-]|$)/i;

/** The files in which a task runner has its commands. */
const TASK_FILES: [program: RegExp, files: string[]][] = [
  [/^task$/, ['Taskfile.yml', 'Taskfile.yaml']],
  [/^(poe|hatch|pdm|task|tox)$/, ['pyproject.toml', 'hatch.toml', 'tox.toml']],
  [/^composer$/, ['composer.json']],
  [/^deno task$/, ['deno.json', 'deno.jsonc']],
  [/^mise$/, ['mise.toml', '.mise.toml']],
];

/** Why a file is reached. A check may run the product itself, and a row must be free to change that. */
export interface ReachCause {
  what: string;
  sparesSources: boolean;
}

export class ReachedFiles {
  /** Each file, with why it is protected. A missing file is listed if a row could add it and have it run. */
  readonly files = new Map<string, string>();
  readonly programs = new Set<string>();
  readonly trace = new CommandTrace((path) => !this.isTest(path));
  private readonly done = new Set<string>();

  constructor(
    private readonly config: Config,
    private readonly top: Folder,
  ) {}

  /** Follows the commands of a shell text. `file` is the script that holds the text, if one does. */
  follow(text: string, cause: ReachCause, dir = '.', file: string | null = null): void {
    if (!this.isFirst(`${dir} ${text}`)) return;
    const calls = callsOf(this.top.at(dir), text, this.trace, file);
    for (const script of [...this.trace.shellScripts]) this.script(script, cause);
    for (const inner of substitutions(text)) this.follow(inner, cause, dir, file);
    for (const call of calls) this.call(call, cause);
  }

  /** Follows the scripts that an install runs, in a package and in those of its workspace. */
  followInstall(dir: string, cause: ReachCause): void {
    const folder = this.top.at(dir);
    for (const each of this.isFirst(`install ${dir}`) ? [folder, ...membersOf(folder)] : []) {
      this.trace.folders.add(each.path);
      for (const name of LIFE_CYCLE) if (scriptsOf(each).has(name)) this.follow(`npm run ${name}`, cause, each.path);
    }
  }

  followData(data: unknown, cause: ReachCause, from = '.'): void {
    for (const { command, dir } of commandsIn(data)) this.follow(command, cause, joinPath(from, dir));
  }

  /** Follows what a tool's settings load, such as shared settings and a test runner's set-up. */
  followSettings(path: string, text = this.top.read(path)): void {
    if (!this.isFirst(`settings ${path}`)) return;
    const found = (names: string[]): string[] =>
      uniq(names)
        .flatMap((name) => this.modules(name, [dirName(path), '.']))
        .filter(this.top.has);
    // A file that sets tests up imports the code under test, as a script does.
    const setsUp = !isToolSettings(path) || /setup/i.test(baseName(path));
    const imported = found(isTestFile(this.config, path) ? [] : importsOf(path, text)).filter(
      (file) => !this.isSource(file) && (!setsUp || this.helps(file, path)),
    );
    const loaded = found(loadedBy(text).map((name) => (path.endsWith('.py') ? modulePath(name) : name)));
    for (const file of [...imported, ...loaded]) this.settings(file, `a file that ${path} loads`);
  }

  /** Protects a program's file, and what that calls. */
  script(path: string, cause: ReachCause): void {
    const isSpared = cause.sparesSources && this.isSource(path) && !SHELL_SCRIPT.test(path);
    if (isSpared || this.isTest(path) || !this.isFirst(`script ${path}`)) return;
    if (!isManifest(path)) this.files.set(path, cause.what);
    const text = this.top.read(path);
    const dir = dirName(path);
    if (SHELL_SCRIPT.test(path) || (!CODE.test(path) && !/^#!(?!.*\b(ba|da|z)?sh\b)/.test(text))) {
      // A shell script that a command has led to is followed already, in that command's folder.
      if (!this.trace.shellScripts.has(path)) this.follow(text, cause, '.', path);
      for (const inner of substitutions(text)) this.follow(inner, cause, '.', path);
      for (const [, value = ''] of text.matchAll(/^[ \t]*(?:\w+ +)?\w+=(.*\.(?:ba)?sh)["']?\s*$/gm))
        for (const file of this.places(value.replace(/["']/g, ''), ['.', dir]).filter(this.top.has))
          this.script(file, cause);
      return;
    }
    const inner = { ...cause, sparesSources: true };
    const named = [
      ...importsOf(CODE.test(path) || !/^#!.*python/.test(text) ? path : `${path}.py`, text).flatMap((name) =>
        this.modules(name, [dir, '.']),
      ),
      ...stringsOf(text).flatMap((name) => this.places(name, [dir, '.']).filter((file) => CODE.test(file))),
    ];
    for (const file of named) if (this.top.has(file) && this.helps(file, path)) this.script(file, inner);
    for (const command of spawnedIn(text)) this.follow(command, inner, '.', path);
  }

  private settings(path: string, what: string): void {
    if (isManifest(path) || isFixture(path) || /[._-](test|spec)\.[cm]?[jt]sx?$/.test(path)) return;
    if (this.isSource(path) && !isTestFile(this.config, path) && !TOOLING_NAME.test(baseName(path))) return;
    if (!this.files.has(path)) this.files.set(path, what);
    this.followSettings(path);
  }

  private call(call: ProgramCall, cause: ReachCause): void {
    const { path, program, args, dir, file } = call;
    const bases = file ? [dir, dirName(file), '.'] : [dir];
    const run = (word: string): void => {
      const places = this.places(word, bases);
      const found = places.flatMap((place) => ENDINGS.map((ending) => place + ending)).filter(this.top.has);
      for (const script of found.length > 0 ? found : places.slice(0, 1)) this.script(script, cause);
    };
    const tool = toolOf(call);
    this.programs.add(tool.split(' ')[0] ?? program);
    if (path.includes('/')) run(path);
    if (ONLY_READS.test(program) || INSTALLER.test(tool)) return;

    const module = /^(python[\d.]*|coverage)$/.test(program) && tool !== program && flagValue(args, /^-m$/);
    const [first] = operands(args, LOADS).filter((word) => !/^(run|--)$/.test(word));
    const isInterpreter =
      INTERPRETER.test(program) || /^\$.*(python|node|ruby|sh|py)\W*$/i.test(program) || program === 'coverage';
    const isInline = !/sh$/.test(program) && args.some((word) => /^(-e|--eval)$/.test(word));
    if (module) this.module(module, call, cause);
    else if (isInterpreter && first && !isCheckTool(call) && !isInline) run(first);

    for (const [index, word] of args.entries()) {
      const value = LOADS.test(word.split('=')[0] ?? '') && flagValue(args.slice(index), LOADS);
      const loaded = value ? this.modules(value, bases).filter(this.top.has) : [];
      for (const one of loaded) this.settings(one, `a file that ${tool} is told to load`);
      // A shell script among the arguments is run too, as after `for each in`, `xargs` or `timeout 60`.
      if (SHELL_SCRIPT.test(word) && !isCheckTool(call))
        for (const place of this.places(word, bases))
          for (const script of /[*?]/.test(place) ? filesLike(this.top, place) : [place].filter(this.top.has))
            this.script(script, cause);
    }
    const start = isCheckTool(call) ? -1 : args.findIndex((word) => STARTS_MORE.test(word));
    if (start >= 0) this.follow(args.slice(start).map(shellWord).join(' '), cause, dir, file);
    for (const inner of args.flatMap(substitutions)) this.follow(inner, cause, dir, file);
    this.tasks(tool, call, cause);
  }

  /** Python looks in the current folder first, so a new `pytest.py` would be run in place of pytest. */
  private module(name: string, call: ProgramCall, cause: ReachCause): void {
    const files = ['.py', '/__main__.py', '/__init__.py'].map((end) => joinPath(call.dir, modulePath(name) + end));
    const isOwn = files.some(this.top.has);
    for (const file of files) {
      if (isOwn) this.script(file, { ...cause, sparesSources: true });
      else if (isPythonTool(call) || name === 'coverage')
        this.files.set(file, `a file that would be run in place of ${name}`);
    }
  }

  /** Follows what a program runs by its own files, and not by its arguments. */
  private tasks(tool: string, { program, args, dir }: ProgramCall, cause: ReachCause): void {
    const folder = this.top.at(dir);
    const inner = { ...cause, sparesSources: true };
    if (/^(npm|pnpm|yarn|bun)$/.test(program))
      this.followInstall(joinPath(dir, flagValue(args, /^(--(prefix|dir|cwd)|-C)$/) ?? '.'), cause);
    for (const [runner, names] of TASK_FILES)
      for (const name of runner.test(tool) ? names : []) this.followData(folder.data(name), inner, dir);
    if (tool === 'wireit') this.followData(dig(folder.data('package.json'), 'wireit'), inner, dir);
    if (tool === 'tox')
      for (const [, lines = ''] of folder.read('tox.ini').matchAll(/^commands\w* *=(.*(?:\n[ \t].*)*)/gm))
        this.follow(lines.replace(/\{tox_?(inidir|root)\}/g, '.').replace(/^[ \t]*[\w,!-]+: /gm, ''), inner, dir);
    if (tool === 'nox') this.script(joinPath(dir, 'noxfile.py'), inner);
    const own = tool === 'cargo xtask' ? 'xtask' : tool === 'go run' && operands(args)[1];
    for (const file of own ? this.top.files.filter((one) => `${one}/`.startsWith(`${joinPath(dir, own)}/`)) : [])
      if (TOOLING_FOLDER.test(file)) this.files.set(file, cause.what);
  }

  /** Turborepo runs the scripts that a task depends on first. */
  followTurbo(cause: ReachCause): void {
    const turbo = this.top.data('turbo.json');
    const tasks = new Map(entriesOf(dig(turbo, 'tasks') ?? dig(turbo, 'pipeline')));
    for (const name of this.trace.scripts)
      for (const need of textsOf(dig(tasks.get(name), 'dependsOn')))
        this.follow(`turbo run ${shellWord(need.replace(/^\^|^.*#/, ''))}`, cause);
  }

  /**
   * Where a word may point. A variable at its start, as in `$(dirname $0)/lint.sh`, is taken for any of the folders.
   */
  private places(word: string, bases: string[]): string[] {
    const path = word.replace(/^.*(\$\w+|[)}`])\//, '');
    return path && !/^[/~]/.test(path) ? uniq(bases.map((base) => joinPath(base, path))) : [];
  }

  /** The files that an import may mean. TypeScript imports `a.ts` as `a.js`. */
  private modules(name: string, bases: string[]): string[] {
    const places = this.places(name, bases).flatMap((place) => [place, place.replace(/\.([cm]?)js$/, '.$1ts')]);
    return places.flatMap((place) => ENDINGS.map((ending) => place + ending));
  }

  /** Tells a script's helper from the code that it checks. A helper lies beside the script, or is named like a tool. */
  private helps(file: string, script: string): boolean {
    const isBeside = dirName(script) !== '.' && file.startsWith(`${dirName(script)}/`);
    return isBeside || TOOLING_FOLDER.test(file) || TOOLING_NAME.test(baseName(file));
  }

  private isSource(path: string): boolean {
    const isPackage = this.top.has(joinPath(path.split('/')[0] ?? '', '__init__.py')) && !isTestFile(this.config, path);
    const tooling = path.search(TOOLING_FOLDER);
    const source = path.search(SOURCE_FOLDER);
    return tooling < 0 ? isPackage || source >= 0 : source >= 0 && source < tooling;
  }

  /** A row may edit a test that a check names, but not `test/run.sh` or `scripts/unit-tests.js`. */
  private isTest(path: string): boolean {
    const runsTests = TOOLING_NAME.test(baseName(path)) && !/\.(test|spec)\./.test(path);
    return isTestFile(this.config, path) && !runsTests && !(TOOLING_FOLDER.test(path) && !/\.(test|spec)\./.test(path));
  }

  private isFirst(step: string): boolean {
    if (this.done.has(step)) return false;
    this.done.add(step);
    return true;
  }
}
