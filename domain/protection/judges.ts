import type { Config } from '../config.js';
import { matchesFile } from '../plan/files.js';
import type { RowSpec } from '../plan/row.js';
import { verifyCommands } from '../row/check-commands.js';
import { shellWord } from '../text.js';
import { isTestFile } from './test-files.js';

// What judges a row: the files and manifest entries that its checks, its CI and its hooks depend on.

const BY_NAME: [what: string, pattern: RegExp][] = [
  ["Wave's configuration", /^wave\.config\.json$/],
  [
    'a CI workflow',
    /^(\.(github|gitea|forgejo)\/(workflows|actions)\/|\.(circleci|buildkite|ci)\/|(\.gitlab-ci|\.travis|\.woodpecker|(bitbucket|azure)-pipelines)\.ya?ml$|Jenkinsfile$)/,
  ],
  [
    'a git hook',
    /^(\.(husky|githooks)\/|\.pre-commit-config\.yaml$|\.?lefthook\.ya?ml$|\.?(lintstagedrc|commitlintrc|lint-staged\.config|commitlint\.config)[^/]*$)/,
  ],
  [
    "an agent's settings",
    /(^|\/)(\.claude\/(settings[^/]*$|hooks\/)|\.codex\/|\.opencode\/|\.mcp\.json$|opencode\.jsonc?$)/,
  ],
  ['how the checks are started', /(^|\/)(\.npmrc|\.cargo\/config(\.toml)?)$/],
];

const INTERPRETER = /^(sh|bash|zsh|dash|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php)$/;
const PREFIX = /^(\w+=.*|env|exec|time|npx|cross-env|uv|poetry|run|if|then|else|do|!)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all)$/;

/** What some commands run. A script's path is from the top of the repository. */
export interface Invoked {
  scripts: string[];
  /** Words that may name an entry of a package.json, and of a Makefile or justfile. */
  entries: string[];
  targets: string[];
}

function joined(folder: string, path: string): string {
  const parts: string[] = [];
  for (const part of `${folder}/${path}`.split('/')) {
    if (part === '..') parts.pop();
    else if (part && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

export function invokedBy(commands: readonly string[], start = ''): Invoked {
  const found: Invoked = { scripts: [], entries: [], targets: [] };
  for (const command of commands) {
    let folder = start;
    for (const simple of command.replace(/\$\(MAKE\)/g, 'make').split(/[;&|(){}\n]+/)) {
      const all = (simple.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^[@"']+|["']$/g, ''));
      const [program = '', ...rest] = all.slice(
        Math.max(
          0,
          all.findIndex((word) => !PREFIX.test(word)),
        ),
      );
      const words = rest.filter((word) => !word.startsWith('-') && word !== 'run');
      if (program === 'cd') folder = joined(folder, words[0] ?? '');
      else if (/^(make|just)$/.test(program)) found.targets.push(...(words.length ? words : ['']));
      else if (program.includes('/')) found.scripts.push(joined(folder, program));
      if (PACKAGE_MANAGER.test(program)) found.entries.push(...words.map((word) => (word === 't' ? 'test' : word)));
      if (!INTERPRETER.test(program.split('/').at(-1) ?? '') || !words[0]) continue;
      if (!rest.includes('-c')) found.scripts.push(joined(folder, words[0]));
      else found.scripts.push(...invokedBy([words[0]], folder).scripts);
    }
  }
  return found;
}

/** What a path is to a row's judges, if its name or these scripts say. */
export function protectedAs(config: Config, path: string, scripts: readonly string[]): string | null {
  const agent = invokedBy([config.executors.custom?.command.map(shellWord).join(' ') ?? '']).scripts;
  if (agent.includes(path)) return "the agent's own program";
  if (scripts.includes(path) && !isTestFile(config, path)) return 'a script that a check runs';
  if (matchesFile(config.review.protected, path)) return 'a path of review.protected';
  return BY_NAME.find(([, pattern]) => pattern.test(path))?.[0] ?? null;
}

/** The protected paths that a row owns by name. The start statement lists them. */
export function ownedProtected(config: Config, spec: RowSpec): string[] {
  const { scripts } = invokedBy([...spec.checks, ...verifyCommands(config)]);
  return spec.files.filter((path) => !/[*?{]|\/$/.test(path) && protectedAs(config, path, scripts));
}
