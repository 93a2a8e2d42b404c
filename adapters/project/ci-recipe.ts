// For what no toolchain of Wave's covers, the project's CI is the recipe: its installs become the set-up, and its builds
// and tests the checks. Only steps that are seen to be one of these are taken, since any other might ship something.

import { dropWhile, groupBy, uniqBy } from 'es-toolkit';
import { callsOf, type ProgramCall } from '../../domain/task/commands/calls.js';
import type { Folder } from '../../domain/task/commands/folder.js';
import { isAssignment, operands, simpleCommands } from '../../domain/task/commands/shell-words.js';
import { isOnPath } from '../system/path.js';
import { type LeftOut, objection, type ProposedCheck } from './choose-checks.js';
import type { CiStep } from './ci-steps.js';

type Role = 'install' | 'folder' | 'build' | 'test';
type RecipeStep = CiStep & ProposedCheck & { role: Role; program: string };

/** Programs of toolchains that Wave has no file for. */
const FOREIGN =
  /^(dotnet|bundle|rake|rails|rspec|composer|php|phpunit|pest|mix|rebar3|swift|cmake|ctest|meson|deno|zig|sbt|mill|lein|stack|cabal|dart|flutter|bazel(isk)?|dune)$/;
const INSTALLS =
  /^(bundle( install)?( -|$)|(composer|deno) install|composer update|dotnet (tool )?restore|mix deps\.get|swift package resolve|(dart|flutter) pub get|((ba)?sh )?[\w./-]*\/(bootstrap|setup|install[\w-]*)(\.sh)?$)/;
/** These change the machine or a database, need a browser, or only print. */
const IS_NO_STEP =
  /^(echo|cp|mv|rm|ls|cat|chmod|git|test|npm ci)( |$)|\b((install|add|audit|outdated|clean|docker)\b|db:(?!test:prepare))|e2e|playwright|cypress|\bbench| --(version|info|help)$/;
const TESTS =
  /(^|[\s/:_.-])(c?tests?|r?specs?|phpunit|pest|tox|nox|bats|prove|check|verify|lint|ci(build)?)($|[\s:_.-])|\brake$/;
const BUILDS = /(^|[\s/:_.-])(build|compile|configure|autogen)($|[\s:_.-])|^(c?make|meson|ninja|autoreconf)( |$)/;
const SHIPS = /publish|deploy|release|upload|push|^pack$/i;

function roleOf([program = '', ...args]: string[]): Role | null {
  // `-c Release` names a configuration.
  const named = [program, ...operands(args, /^(-[cC]|--(build-)?config(uration)?)$/)];
  const text = [program, ...args].join(' ');
  if (named.some((word) => SHIPS.test(word))) return null;
  if (INSTALLS.test(text)) return 'install';
  if (IS_NO_STEP.test(text)) return null;
  if (program === 'mkdir') return 'folder';
  return TESTS.test(named.join(' ')) ? 'test' : BUILDS.test(named.join(' ')) ? 'build' : null;
}

function readStep(top: Folder, step: CiStep): RecipeStep | null {
  const words = dropWhile(simpleCommands(step.command)[0] ?? [], isAssignment);
  const role = roleOf(words);
  // A check may run twice in one worktree.
  const command = step.command.replace(/^mkdir (-p )?/, 'mkdir -p ');
  return (
    role && { ...step, command, role, group: 'ci', program: words[0] ?? '', calls: callsOf(top.at(step.dir), command) }
  );
}

/** A job's steps, each once, less those in a build folder whose configuring Wave could not read. */
function runnable(top: Folder, job: RecipeStep[]): RecipeStep[] {
  const configures = job.some(({ program }) => /(cmake|meson|configure)$/.test(program));
  return uniqBy(job, ({ dir, command }) => `${dir} ${command}`).filter(
    ({ dir, role }) => configures || (role !== 'folder' && top.at(dir).files.length > 0),
  );
}

const isCheck = ({ role }: RecipeStep): boolean => role === 'test' || role === 'build';

function whyNot(step: RecipeStep): string | null {
  const programs = [step.program, ...step.calls.map((call) => call.path).filter((path) => FOREIGN.test(path))];
  const missing = programs.find((name) => !name.includes('/') && !isOnPath(name));
  return missing ? `${missing} is not on PATH` : objection(step, false);
}

/**
 * The steps of CI's first job that tests, or else of its first that lints or builds. Beside the calls of `known` checks,
 * only the steps of another toolchain count.
 */
export function readRecipe(
  top: Folder,
  ci: CiStep[],
  known: ProgramCall[],
): { setup: CiStep[]; checks: (ProposedCheck & { dir: string })[]; leftOut: (LeftOut & { dir: string })[] } {
  const isNew = ({ program }: ProgramCall): boolean =>
    FOREIGN.test(program) && !known.some((call) => call.program === program);
  const steps = ci
    // A job that measures coverage uploads it.
    .filter(({ job }) => !/cover|codecov/i.test(job))
    .flatMap((step) => readStep(top, step) ?? [])
    .filter(({ calls, role }) => known.length === 0 || role === 'folder' || calls.some(isNew));
  const jobs = Object.values(groupBy(steps, ({ job }) => job)).map((job) => runnable(top, job));
  const firstWith = (isWanted: (step: RecipeStep) => boolean): RecipeStep[] | undefined =>
    jobs.find((each) => each.some(isWanted));
  const job =
    firstWith((step) => step.role === 'test' && !/lint|format|fmt/.test(step.command) && !whyNot(step)) ??
    firstWith((step) => isCheck(step) && !whyNot(step));
  // Without its packages, every check would fail.
  const lacksInstaller = job?.some(
    ({ role, program }) => role === 'install' && FOREIGN.test(program) && !isOnPath(program),
  );
  const fit = (job ?? []).filter((step) => !lacksInstaller && !whyNot(step));
  return {
    setup: fit.filter(({ role }) => role === 'install'),
    checks: fit.filter(({ role }) => role !== 'install'),
    leftOut: (job ?? firstWith(isCheck) ?? []).flatMap((step) => {
      const reason = whyNot(step);
      return reason ? { command: step.command, dir: step.dir, reason } : [];
    }),
  };
}
