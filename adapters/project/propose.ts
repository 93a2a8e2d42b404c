import { statSync } from 'node:fs';
import { join } from 'node:path';
import { uniq, uniqBy } from 'es-toolkit';
import { shellWord } from '../../domain/base/text.js';
import { callsOf } from '../../domain/task/commands/calls.js';
import type { Folder } from '../../domain/task/commands/folder.js';
import { isCheckTool, jobOf } from '../../domain/task/commands/tools.js';
import { chooseBuilds, chooseChecks, type LeftOut, type ProposedCheck, workOf } from './choose-checks.js';
import { readRecipe } from './ci-recipe.js';
import { type CiStep, readCiSteps } from './ci-steps.js';
import { isSampleOrVendored, openFolder } from './folder.js';
import { proposeLocalFiles } from './local-files.js';
import { go, rust } from './toolchains/compiled.js';
import { jvm } from './toolchains/jvm.js';
import { node } from './toolchains/node.js';
import { python } from './toolchains/python.js';
import type { Toolchain } from './toolchains/toolchain.js';

/** The set-up and the checks that a repository's files point to. */
export interface ProposedCommands {
  setup: string[];
  /** Ignored files to copy from the user's checkout. */
  copy: string[];
  /** Commands that make files which the checks may need. They are tried if a check fails. */
  remedies: string[];
  profiles: { name: string; commands: string[] }[];
  leftOut: LeftOut[];
  /** Manifests and CI files that could not be read, each with the cause. */
  unread: string[];
}

const TOOLCHAINS: ((folder: Folder, ci: readonly string[]) => Toolchain | null)[] = [node, rust, go, python, jvm];

type Placed<T> = T & { dir: string };

interface PartProposal {
  setup: Placed<{ command: string }>[];
  checks: Placed<ProposedCheck>[];
  leftOut: Placed<LeftOut>[];
  builds: Placed<ProposedCheck>[];
  /** What at least compiles a part that has no check. */
  lastResort: Placed<ProposedCheck>[];
}

interface Part {
  folder: Folder;
  toolchains: Toolchain[];
  /** The commands that CI runs there, less those that need a service. */
  ci: string[];
}

/** The top of the repository, and each folder that holds a project of another kind. */
function partsOf(top: Folder, all: CiStep[]): Part[] {
  const steps = all.filter(({ needsService }) => !needsService);
  const partAt = (dir: string, others: Toolchain[]): Part => {
    const [folder, ci] = [top.at(dir), steps.flatMap((step) => (step.dir === dir ? step.command : []))];
    const found = TOOLCHAINS.flatMap((find) => find(folder, ci) ?? []);
    return { folder, ci, toolchains: found.filter(({ name }) => others.every((other) => other.name !== name)) };
  };
  const first = partAt('.', []);
  // As in a repository with `backend` and `frontend`. Beside a project at the top, only CI can say that a folder matters.
  const below = first.toolchains.length > 0 ? [] : top.files.flatMap((file) => /^([^/]+)\//.exec(file)?.[1] ?? []);
  const dirs = uniq([...below, ...steps.map(({ dir }) => dir)]).filter(
    (dir) => dir !== '.' && !isSampleOrVendored(`${dir}/`),
  );
  return [first, ...dirs.map((dir) => partAt(dir, first.toolchains)).filter(({ toolchains }) => toolchains.length > 0)];
}

/** A command of a folder, as it is run from the top. CI makes a script executable first, if git has not. */
function fromTop(root: string, { dir, command }: { dir: string; command: string }): string {
  const script = /^\.\/[\w./-]+/.exec(command)?.[0];
  const mode = (script && statSync(join(root, dir, script), { throwIfNoEntry: false })?.mode) || 0o755;
  const runnable = mode & 0o100 ? command : `bash ${command}`;
  return dir === '.' ? runnable : `cd ${shellWord(dir.replace(/^-/, './-'))} && ${runnable}`;
}

function proposeFor({ folder, toolchains, ci }: Part): PartProposal {
  const dir = folder.path;
  const here = <T>(each: T): T & { dir: string } => ({ ...each, dir });
  const { checks, leftOut } = chooseChecks(folder, toolchains, ci);
  const calls = checks.flatMap((check) => check.calls);
  const setup = toolchains.flatMap(({ setup, provide }) => [...setup, ...(provide?.(calls) ?? [])]);
  const builds = chooseBuilds(folder, toolchains);
  const compilers = toolchains.flatMap(({ compile }) =>
    compile ? { group: 'build', command: compile, calls: callsOf(folder, compile) } : [],
  );
  return {
    setup: setup.map((command) => ({ dir, command })),
    checks: checks.map((check) => ({ ...here(check), group: dir === '.' ? check.group : dir })),
    leftOut: leftOut.map(here),
    builds: builds.map(here),
    lastResort: checks.length > 0 ? [] : (builds.length > 0 ? builds : compilers).map(here),
  };
}

/** Reads files, and runs nothing of the project's. */
export async function proposeCommands(root: string): Promise<ProposedCommands> {
  const top = await openFolder(root);
  const steps = readCiSteps(top);
  const parts = partsOf(top, steps);
  const proposals = parts.map(proposeFor);
  const all = <Key extends keyof PartProposal>(key: Key): PartProposal[Key][number][] =>
    proposals.flatMap((each) => [...each[key]]);
  const isKnown = parts.some(({ toolchains }) => toolchains.length > 0);
  const recipe = readRecipe(top, steps, isKnown ? all('checks').flatMap(({ calls }) => calls) : []);
  // CI's own order counts where it is all that Wave has, as when it configures before `make test`.
  const tests = isKnown ? [...all('checks'), ...recipe.checks] : [...recipe.checks, ...all('checks')];
  const builds = all('lastResort').filter(({ dir }) => tests.every((test) => dir !== '.' && test.dir !== dir));
  // A Makefile at the top may run the folders' checks.
  const checks = [...tests, ...builds].filter((check, index, listed) => {
    const covered = listed.slice(0, index).flatMap(workOf);
    return (
      recipe.checks.includes(check) ||
      (isKnown && check.dir === '.') ||
      covered.length === 0 ||
      !workOf(check).every((work) => covered.includes(work))
    );
  });
  const local = await proposeLocalFiles(root, top, steps);
  const written = (step: { dir: string; command: string }): string => fromTop(root, step);
  const leftOut = [...all('leftOut'), ...recipe.leftOut].map((each) => ({
    command: written(each),
    reason: each.reason,
  }));
  return {
    setup: [...local.setup, ...[...all('setup'), ...recipe.setup].map(written)],
    copy: local.copy,
    remedies: [...local.remedies, ...all('builds').map(written)],
    profiles: checks.reduce<ProposedCommands['profiles']>((profiles, check) => {
      if (profiles.at(-1)?.name !== check.group) profiles.push({ name: check.group, commands: [] });
      profiles.at(-1)?.commands.push(written(check));
      return profiles;
    }, []),
    leftOut: uniqBy(leftOut, ({ command }) => command),
    unread: [...top.broken].map(([file, cause]) => `${file}: ${cause}`),
  };
}

/** Those of the checks that CI is seen not to run, though it runs another. Nothing keeps such a check passing. */
export async function checksOutsideCi(root: string, checks: readonly string[]): Promise<string[]> {
  const top = await openFolder(root);
  const toolsOf = (dir: string, command: string): string[] =>
    callsOf(top.at(dir), command).filter(isCheckTool).map(jobOf);
  const inCi = new Set(readCiSteps(top).flatMap(({ dir, command }) => toolsOf(dir, command)));
  const known = checks.filter((check) => toolsOf('.', check).length > 0);
  const outside = known.filter((check) => !toolsOf('.', check).some((tool) => inCi.has(tool)));
  return outside.length < known.length ? outside : [];
}
