import { callsOf, type ProgramCall } from '../../domain/task/commands/calls.js';
import type { Folder } from '../../domain/task/commands/folder.js';
import { MAKEFILES, type Runner, readTargets } from '../../domain/task/commands/makefile.js';
import {
  doesWork,
  isCheckTool,
  isNodeTool,
  isPythonTool,
  jobOf,
  publishes,
  reachesOutside,
  rewritesFiles,
  spelled,
  toolOf,
  watches,
} from '../../domain/task/commands/tools.js';
import { isOnPath } from '../system/path.js';
import type { Toolchain } from './toolchains/toolchain.js';

export interface ProposedCheck {
  /** The name of the profile that the check goes into. */
  group: string;
  command: string;
  calls: ProgramCall[];
}

/** A command that looks like a check and is not proposed. */
export interface LeftOut {
  command: string;
  reason: string;
}

const TARGETS = [
  'fmt-check',
  'format-check',
  'check-format',
  'lint',
  'vet',
  'typecheck',
  'type-check',
  'mypy',
  'test',
  'check',
];
const CHECK_WORD = /(^|[\s/:_.-])(lint|check|typecheck|types|tests?|verify|validate|format|fmt)($|[\s:_.-])/;
/** Steps for a part of the project or another platform, or that need a browser or an earlier step's output. */
const SPECIAL =
  /\s(--(filter|target|features|manifest-path|package|shard|workspace=|version)|-[pF]\s|\+\w)|e2e|browser|integration|\bcov|bench|smoke|playwright|cypress/;

function missingProgram({ command, calls }: ProposedCheck): string | undefined {
  const separate = calls.filter(
    (call) => isCheckTool(call) && !isNodeTool(call) && !isPythonTool(call) && !call.inPackage,
  );
  const programs = separate.map((call) => toolOf(call).replace(/^cargo (nextest|deny)$/, 'cargo-$1'));
  // A missing toolchain is for `--try` to report: without it there would be no check at all.
  return [...programs.filter((name) => !name.includes(' ')), ...(/(^| )just /.test(command) ? ['just'] : [])].find(
    (name) => !isOnPath(name),
  );
}

/** Why a command may not be proposed. One that the project has named as a check may reach outside. */
export function objection(check: ProposedCheck, isNamed: boolean): string | null {
  const faults: [(call: ProgramCall) => boolean, string][] = [
    [rewritesFiles, 'rewrites files'],
    [publishes, 'publishes'],
    [watches, 'never ends'],
    [(call) => !isNamed && reachesOutside(call), 'reaches outside the checkout'],
  ];
  for (const [applies, what] of faults) {
    const call = check.calls.find(applies);
    if (call) return `\`${spelled(call)}\` ${what}`;
  }
  const missing = missingProgram(check);
  return missing ? `${missing} is not on PATH` : null;
}

/** The commands that make files from the sources, and do no more. */
export function chooseBuilds(folder: Folder, toolchains: Toolchain[]): ProposedCheck[] {
  const targets = readTargets(folder, 'make');
  const ofMake = ['generate', 'build', 'all'].filter((name) => targets.has(name)).slice(0, 2);
  const own = toolchains.flatMap(({ builds = [] }) => builds);
  const builds = (own.length > 0 ? own : ofMake.map((name) => `make ${name}`))
    .map((command) => ({ group: 'build', command, calls: callsOf(folder, command) }))
    .filter((build) => !objection(build, false));
  return withoutRepeats(builds);
}

export const workOf = ({ calls }: ProposedCheck): string[] =>
  calls.filter(doesWork).map((call) => `${call.dir} ${spelled(call)}`);
const jobsOf = ({ calls }: ProposedCheck): string[] => calls.filter(isCheckTool).map(jobOf);

/** Of two checks that run the same, the shorter stays, or else the earlier. */
function withoutRepeats(checks: ProposedCheck[]): ProposedCheck[] {
  const covers = (outer: ProposedCheck, inner: ProposedCheck): boolean =>
    workOf(inner).every((work) => workOf(outer).includes(work));
  const ranked = checks.toSorted((a, b) => a.command.length - b.command.length);
  const yields = (check: ProposedCheck, other: ProposedCheck): boolean =>
    covers(other, check) && (!covers(check, other) || ranked.indexOf(other) < ranked.indexOf(check));
  return checks.filter((check) => !checks.some((other) => yields(check, other)));
}

/** The checks of one folder: its scripts, its targets, its toolchains' tests, the steps of CI, then configured linters. */
export function chooseChecks(
  folder: Folder,
  toolchains: Toolchain[],
  ci: string[],
): { checks: ProposedCheck[]; leftOut: LeftOut[] } {
  const [checks, leftOut]: [ProposedCheck[], LeftOut[]] = [[], []];
  const addsJob = (check: ProposedCheck): boolean => jobsOf(check).some((job) => !checks.flatMap(jobsOf).includes(job));
  function consider(
    group: string,
    command: string,
    isWanted: (check: ProposedCheck) => boolean,
    isNamed = false,
  ): void {
    const check = { group, command, calls: callsOf(folder, command) };
    if (!isWanted(check)) return;
    const reason = objection(check, isNamed);
    if (reason) leftOut.push({ command, reason });
    else checks.push(check);
  }
  function adopt(group: string, command: string, isWanted: (check: ProposedCheck) => boolean): void {
    const calls = callsOf(folder, command);
    // Nothing would install their packages.
    const lacks = (name: string): boolean => !toolchains.some((toolchain) => toolchain.name === name);
    if (
      group === 'ci' &&
      calls.some((call) => (isPythonTool(call) && lacks('python')) || (call.inPackage && lacks('node')))
    )
      return;
    const adopted = toolchains.reduce<string | null>(
      (text, { adopt }) => (text && adopt ? adopt(text, calls) : text),
      command,
    );
    if (adopted) consider(group, adopted, isWanted);
  }
  const ofToolchains = (key: 'scripts' | 'tests' | 'linters', isWanted: (check: ProposedCheck) => boolean): void => {
    for (const toolchain of toolchains)
      for (const command of toolchain[key] ?? []) consider(toolchain.name, command, isWanted, true);
  };

  ofToolchains('scripts', () => true);
  // Beside a toolchain's own tests, a target that Wave cannot see into mostly wraps the same.
  const isAlone = checks.length === 0 && toolchains.every(({ tests = [] }) => tests.length === 0);
  for (const runner of Object.keys(MAKEFILES) as Runner[]) {
    const recipes = readTargets(folder, runner);
    for (const target of TARGETS.filter((name) => recipes.has(name)))
      adopt(runner, `${runner} ${target}`, (check) => isAlone || addsJob(check));
  }
  ofToolchains('tests', addsJob);
  for (const step of new Set(ci.filter((command) => !SPECIAL.test(command)))) {
    const isOwnScript =
      /^(\w+=('[^']*'|\S*) )*((npm|pnpm|yarn|bun|make|just) |((ba)?sh |node |python3? )?[\w.-]*\/)/.test(step);
    const isNamedCheck = isOwnScript && CHECK_WORD.test(step) && !/\b(install|add|audit)\b/.test(step);
    const isNew = (check: ProposedCheck): boolean =>
      workOf(check).some((work) => !checks.flatMap(workOf).includes(work));
    adopt('ci', step, (check) => {
      if (!isNamedCheck) return check.calls.filter(doesWork).every(isCheckTool) && addsJob(check);
      return jobsOf(check).length > 0 ? addsJob(check) : isNew(check) && (isAlone || !/\btests?\b/.test(step));
    });
  }
  ofToolchains('linters', addsJob);
  return { checks: withoutRepeats(checks), leftOut };
}
