import { jvmToolOf } from '../../../domain/task/commands/calls.js';
import type { Folder } from '../../../domain/task/commands/folder.js';
import { operands, simpleCommands } from '../../../domain/task/commands/shell-words.js';
import type { Toolchain } from './toolchain.js';

interface BuildTool {
  name: string;
  program: string;
  wrapper: string;
  /** The arguments to use where CI names none. */
  usual: string;
  /** Goals that run every test. */
  tests: RegExp;
}

const VALUED = /^(-[TPf]|--(threads|activate-profiles|file|console|warning-mode|max-workers))$/;
const PARTIAL =
  /^(-pl|--projects|-p|--project-dir|-x|--exclude-task|--tests|-D(it\.)?test=.*|-D(skipTests|maven\.test\.skip)(=true)?)$/;
const LINTS = /^(?!.*(dependency|sonar)).*([cC]heck|[lL]int|detekt)$/;
const PREPARES = /^(clean|compile|assemble|javadoc(:\w+)?|jacoco(:report|TestReport))$/;

/** The build fetches its own packages, so there is no set-up. */
function buildOf(
  { name, program, wrapper, usual, tests }: BuildTool,
  folder: Folder,
  ci: readonly string[],
): Toolchain {
  const steps = ci.flatMap((step) => {
    const [path = '', ...args] = simpleCommands(step.replace(/^(ba)?sh /, ''))[0] ?? [];
    if (jvmToolOf(path) !== program || args.some((word) => PARTIAL.test(word))) return [];
    const goals = operands(args, VALUED).filter((goal) => !PREPARES.test(goal));
    // A goal that Wave does not know may publish, and so does a build scan.
    const isSafe = goals.every((goal) => tests.test(goal) || LINTS.test(goal));
    // `install` would leave this commit's artifact where the next build takes it from.
    const command = step.replace(/ install(?= |$)/, ' verify').replace(/ --scan(?= |$)/, '');
    return isSafe && goals.length > 0 ? { command, isTest: goals.some((goal) => tests.test(goal)) } : [];
  });
  const test =
    steps.find(({ isTest }) => isTest)?.command ?? `${folder.has(wrapper) ? `./${wrapper}` : program} ${usual}`;
  return {
    name,
    setup: [],
    scripts: [...steps.flatMap(({ command, isTest }) => (isTest ? [] : command)), test],
    adopt: (command, calls) => (calls.some(({ path }) => jvmToolOf(path)) ? null : command),
  };
}

const MAVEN: BuildTool = {
  name: 'maven',
  program: 'mvn',
  wrapper: 'mvnw',
  usual: '-B verify',
  tests: /^(test|package|integration-test|verify|install)$/,
};
const GRADLE: BuildTool = {
  name: 'gradle',
  program: 'gradle',
  wrapper: 'gradlew',
  usual: 'check',
  tests: /^(test|check|build|allTests|test\w*UnitTest)$/,
};

/** Of a project that has both builds, the one that CI runs counts, or else Maven's. */
export function jvm(folder: Folder, ci: readonly string[]): Toolchain | null {
  const hasGradle = folder.files.some((file) => /^(build|settings)\.gradle(\.kts)?$/.test(file));
  const runs = (pattern: RegExp): boolean => ci.some((step) => pattern.test(step));
  if (folder.has('pom.xml') && !(hasGradle && runs(/\bgradlew? /) && !runs(/\bmvnw? /)))
    return buildOf(MAVEN, folder, ci);
  return hasGradle ? buildOf(GRADLE, folder, ci) : null;
}
