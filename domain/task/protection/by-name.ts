// The files that decide what a check does by their name alone. A tool reads a new file of such a name as it would an
// old one, and most tools also look in subfolders.

import { words } from '../../base/text.js';
import { belongsToCi } from '../../config/ci-files.js';

/** Matches any of the names in any folder. Case is ignored, as the usual file system of macOS ignores it. */
const anyOf = (patterns: string): RegExp => new RegExp(`(^|/)(${words(patterns).join('|')})$`, 'i');

const ENDING = String.raw`\.([cm]?[jt]s|json[c5]?|ya?ml|toml)`;
const JAVASCRIPT = String.raw`
  (vitest|vite|jest|ava|playwright|cypress|web-test-runner|babel|eslint|prettier|stylelint|xo|oxlint|nyc|c8|knip|tstyche)([.-][\w-]+)*[.-]config(\.[\w-]+)*${ENDING}
  (vitest|jest)[.-](workspace|projects|setup|preset)(\.[\w-]+)*${ENDING} setupTests${ENDING} (karma|wdio)(\.[\w-]+)*\.conf${ENDING}
  \.(eslint|prettier|stylelint|mocha|babel|swc|nyc|c8|tap|oxlint|oxfmt|jshint|remark)rc(\.\w+)? \.xo-config(\.\w+)? \.borp\.ya?ml
  [tj]sconfig([.-][\w-]+)*\.json \.?(biome|dprint|knip|tslint|jasmine|turbo|nx|angular)\.jsonc? knip\.[jt]s jasmine\.mjs
  mocha\.opts \.flowconfig \.dependency-cruiser${ENDING} node\.config\.json (gulp|grunt)file${ENDING}`;
const PYTHON = String.raw`
  \.?pytest\.(ini|toml) \.?(ruff|ty|pyrefly)\.toml \.?mypy\.ini pyrightconfig\.json \.flake8 \.?pylintrc(\.toml)? \.coveragerc
  \.isort\.cfg \.bandit \.pydocstyle(\.ini)? \.codespellrc noxfile\.py (site|user)customize\.py`;
const COMPILED = String.raw`
  \.golangci\.\w+ staticcheck\.conf revive\.toml magefile\.go
  \.?(clippy|rustfmt|deny|nextest|tarpaulin)\.toml rust-toolchain(\.toml)?
  \.clang-(tidy|format) CTest(Config|Custom)\.cmake CMakePresets\.json \.bazelrc
  \.swift(lint\.yml|format|-format) [^/]+\.xctestplan analysis_options\.yaml dart_test\.yaml
  [^/]+\.(runsettings|ruleset) \.globalconfig xunit\.runner\.json`;
const JVM = String.raw`
  (checkstyle|spotbugs|findbugs|pmd|detekt|testng)[\w-]*\.(xml|ya?ml) junit-platform\.properties lint(-baseline)?\.xml
  \.scala(fmt|fix)\.conf \.(sbt|jvm)opts buildSrc/src/.+`;
const SCRIPTED = String.raw`
  \.rspec \.rubocop[\w-]*\.yml \.standard(_todo)?\.yml \.simplecov Rakefile Steepfile sorbet/config (spec|rails|test)_helper\.(rb|exs)
  (phpunit|phpcs|\.phpcs|psalm|phpstan|phpmd|behat|codeception)[\w.-]*\.(xml|neon|yml)(\.dist)? \.php-cs-fixer[\w.]*\.php pint\.json
  \.(credo|formatter|dialyzer_ignore)\.exs`;
const ANY_LANGUAGE = String.raw`
  \.editorconfig \.?shellcheckrc \.yamllint(\.ya?ml)? \.markdownlint[\w.-]* \.hadolint\.ya?ml [._]?typos\.toml actionlint\.ya?ml
  \.?codecov\.ya?ml \.semgrep\.ya?ml \.sqlfluff \.tflint\.hcl Taskfile(\.dist)?\.ya?ml
  \.(?!(git|docker|npm|vscode|helm|gcloud|vercel|slug|cursor)ignore$)[\w-]*ignore`;

const SETTINGS = anyOf([JAVASCRIPT, PYTHON, COMPILED, JVM, SCRIPTED, ANY_LANGUAGE].join(' '));

const STARTERS = anyOf(String.raw`
  \.npmrc \.yarnrc(\.yml)? \.yarn/(releases|plugins)/.+ \.pnpmfile\.[cm]?js bunfig\.toml binding\.gyp node_modules/\.bin/.+
  \.venv/.+ \.?mise\.toml \.cargo/config(\.toml)? \.bundle/config gradlew mvnw \.mvn/.+ gradle/wrapper/.+`);

const HOOKS =
  /^(\.(husky|githooks)\/|\.pre-commit-config\.yaml$|\.?lefthook\.ya?ml$|\.?(lintstagedrc|commitlintrc|lint-staged\.config|commitlint\.config)[^/]*$)/;
/** The agents' settings and hooks, which can run commands. */
const AGENTS = anyOf(String.raw`
  \.(claude|gemini|qwen)/(settings[^/]*|\.env|(hooks|policies|extensions)/.+) \.(codex|opencode)/.+ \.mcp\.json opencode\.jsonc?
  \.cursor/(\w+\.json|hooks/.+) \.kiro/(hooks|settings|agents)/.+ \.agents/plugins/.+
  \.github/((hooks|copilot|extensions)/.+|(mcp|lsp)\.json)`);

/** Whether a path is a test's input. Settings among fixtures are what is tested, and affect no other file. */
export const isFixture = (path: string): boolean => /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\//i.test(path);

export const isToolSettings = (path: string): boolean => SETTINGS.test(path) && !isFixture(path);
export const isHook = (path: string): boolean => HOOKS.test(path);

export function protectedByName(path: string): string | null {
  if (path === 'wave.config.json') return "Wave's configuration";
  if (belongsToCi(path)) return 'a CI workflow';
  if (isHook(path)) return 'a git hook';
  if (AGENTS.test(path)) return "an agent's settings";
  if (STARTERS.test(path) && !isFixture(path)) return 'how the checks are started';
  return isToolSettings(path) ? 'the settings of a test runner, linter or compiler' : null;
}
