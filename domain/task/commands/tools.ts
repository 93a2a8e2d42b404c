import { words } from '../../base/text.js';
import type { ProgramCall } from './calls.js';
import { operands } from './shell-words.js';

/** Matches any of the names. An underscore stands for the space before a tool's verb. */
const oneOf = (names: string): RegExp => new RegExp(`^(${words(names).join('|').replaceAll('_', ' ')})$`);

const NODE_TOOLS =
  oneOf(`eslint oxlint biome_(check|ci|lint|format) prettier oxfmt standard xo stylelint tsc tsgo vue-tsc
  svelte-check tsd tstyche knip publint markdownlint(-cli2)? vitest jest mocha ava tap borp node_--test bun_test`);
const PYTHON_TOOLS = oneOf(
  'pytest unittest ruff_(check|format) mypy pyright ty_check flake8 pylint black isort codespell',
);
const OTHER_TOOLS = oneOf(`cargo_(test|nextest|clippy|fmt|doc|deny) go_(test|vet) golangci-lint staticcheck gotestsum
  shellcheck actionlint hadolint typos ctest deno_(test|lint|check|fmt)`);
const HAS_VERBS = oneOf('cargo go ruff biome deno dprint ty bun');
const FORMATTERS = oneOf(`black isort ruff_format cargo_(fmt|fix|update) rustfmt go_(fmt|fix|get|generate) oxfmt
  dprint_fmt deno_fmt pre-commit prek lint-staged`);
const NEUTRAL = oneOf(
  String.raw`echo printf true false : exit set export test \[+ cd rm rimraf mkdir cp cat command which`,
);
const OUTSIDE = oneOf(
  'sudo curl wget ssh scp rsync docker(-compose)? podman kubectl helm terraform aws gcloud az gh apt(-get)? brew',
);
const PUBLISHERS = oneOf('codecov coveralls semantic-release goreleaser twine vercel netlify gh-pages');

/** The program, with its verb if it has several jobs. `python -m pytest` is pytest. */
export function toolOf({ program, args }: Pick<ProgramCall, 'program' | 'args'>): string {
  const module = /^(python[\d.]*|coverage)$/.test(program) ? args.lastIndexOf('-m', 4) : -1;
  const inner = args.indexOf('-m') >= 0 && args[args.indexOf('-m') + 1] !== 'coverage' ? args.indexOf('-m') : module;
  if (module >= 0) return toolOf({ program: args[inner + 1] ?? '', args: args.slice(inner + 2) });
  if (program === 'node' && args.includes('--test')) return 'node --test';
  const verb = operands(args).find((word) => !word.startsWith('+'));
  return HAS_VERBS.test(program) && verb ? `${program} ${verb}` : program;
}

export const isNodeTool = (call: ProgramCall): boolean => NODE_TOOLS.test(toolOf(call));
export const isPythonTool = (call: ProgramCall): boolean => PYTHON_TOOLS.test(toolOf(call));
export const isCheckTool = (call: ProgramCall): boolean =>
  isNodeTool(call) || isPythonTool(call) || OTHER_TOOLS.test(toolOf(call));
export const doesWork = ({ program }: ProgramCall): boolean => !NEUTRAL.test(program);

/** One name for all the tools that do the same job, so that a second of them is seen to add nothing. */
export const jobOf = (call: ProgramCall): string =>
  toolOf(call)
    .replace(/^unittest$/, 'pytest')
    .replace('cargo nextest', 'cargo test')
    .replace('gotestsum', 'go test');

export function rewritesFiles(call: ProgramCall): boolean {
  const tool = toolOf(call);
  const has = (flag: RegExp): boolean => call.args.some((word) => flag.test(word));
  if (!doesWork(call)) return false;
  if (has(/^--(fix|fix-only|write|apply|apply-unsafe|in-place|update-?[sS]napshots?|snapshot-update)(=true)?$/))
    return true;
  if (/^(prettier|gofmt|gofumpt|goimports|shfmt)$/.test(tool)) return has(/^-[a-z]?w[a-z]?$/);
  if (/^(jest|vitest)$/.test(tool)) return has(/^(-u|--update)$/);
  if (/^(sed|clang-format|autopep8|yapf)$/.test(tool)) return has(/^-i/);
  return (FORMATTERS.test(tool) || (tool === 'go mod' && has(/^tidy$/))) && !has(/^(--check(-only)?|--?diff|-c)$/);
}

export const watches = (call: ProgramCall): boolean =>
  call.program === 'nodemon' ||
  call.args.some(
    (word) => /^--watch(All)?(=true)?$/.test(word) || (word === '-w' && /^(tsc|mocha|vitest)$/.test(call.program)),
  );

export const publishes = (call: ProgramCall): boolean =>
  doesWork(call) &&
  !isCheckTool(call) &&
  !call.args.includes('--dry-run') &&
  (PUBLISHERS.test(call.program) ||
    [call.program, ...operands(call.args).slice(0, 2)].some((word) =>
      /(^|\/)(publish|deploy|release|upload|push)(\.\w+)?$/.test(word),
    ));

export const reachesOutside = (call: ProgramCall): boolean =>
  OUTSIDE.test(call.program) || /^(cargo|go) install$/.test(toolOf(call));

export const spelled = ({ program, args }: ProgramCall): string => [program, ...args].join(' ');
