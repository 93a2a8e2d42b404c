import type { ProgramCall } from '../../../domain/task/commands/calls.js';

/** How one kind of project is installed, and the checks that its files suggest. */
export interface Toolchain {
  name: string;
  setup: string[];
  /** Checks that the project has named itself. */
  scripts?: string[];
  /** Runs every test. A step of CI may run only a part, so these come before CI's steps. */
  tests?: string[];
  /** Linters that are configured. A step of CI knows their arguments better, so these come after CI's steps. */
  linters?: string[];
  /** Commands that make files from the sources. They are the check of a project that has no other. */
  builds?: string[];
  /** Checks the types, where there is not even a build. */
  compile?: string;
  /** A command of the project's, changed to use what the set-up made. Null if that is not possible. */
  adopt?(command: string, calls: ProgramCall[]): string | null;
  /** More set-up, for programs that the chosen checks start and no manifest lists. */
  provide?(calls: ProgramCall[]): string[];
}
