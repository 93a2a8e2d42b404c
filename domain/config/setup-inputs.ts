import { coversPath, globsOf } from '../base/files.js';
import type { Config } from './config.js';

export const MANIFESTS_AND_LOCKS = new RegExp(
  `(^|/)(${[
    'package(-lock)?\\.json|npm-shrinkwrap\\.json|pnpm-(lock|workspace)\\.yaml|\\.pnpmfile\\.c?js|bunfig\\.toml|deno\\.jsonc?',
    '\\.npmrc|\\.yarnrc(\\.yml)?|\\.nvmrc|\\.(node|python|ruby)-version|\\.tool-versions|\\.?mise\\.toml',
    'Cargo\\.toml|rust-toolchain(\\.toml)?|go\\.(mod|sum|work|work\\.sum)',
    'pyproject\\.toml|setup\\.(py|cfg)|Pipfile|(uv|poetry)\\.toml|environment\\.ya?ml|[^/]*(requirements|constraints)[^/]*\\.(txt|in)',
    'Gemfile|[^/]+\\.gemspec|composer\\.json|mix\\.exs|pubspec\\.yaml|pom\\.xml|[^/]+\\.gradle(\\.kts)?|[^/]+\\.[cf]sproj',
    '[^/]+\\.lockb?|\\.gitattributes|\\.pre-commit-config\\.yaml|\\.?lefthook\\.ya?ml|binding\\.gyp|[^/]+\\.prisma|MANIFEST\\.in|(patches|requirements|\\.yarn)/.+',
  ].join('|')})$`,
);

/** Tells the files whose change calls for a new set-up, whether or not it reads them. */
export function setupInputs({ setup, setupInputs: named = [] }: Config['worktree']): (path: string) => boolean {
  const words = new Set(
    setup.flatMap((command) => command.split(/[\s;&|'"=<>()]+/).map((word) => word.replace(/^\.\//, ''))),
  );
  if (words.has('make')) words.add('Makefile');
  const globs = globsOf(named);
  return (path) => words.has(path) || coversPath(globs, path) || (setup.length > 0 && MANIFESTS_AND_LOCKS.test(path));
}
