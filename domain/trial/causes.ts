// Why a command fails in a fresh worktree in the sandbox though the project may be sound, and what to do about it.

import { groupBy, uniq, uniqBy } from 'es-toolkit';
import { clip, listed, printable } from '../base/text.js';
import { CONFIG_FILE, type Config } from '../config/config.js';
import type { Denial } from '../config/sandbox/denials.js';
import { hostsIn } from '../config/sandbox/hosts.js';

/** Something that the user's own checkout or shell has, and a worktree lacks. An experiment gives it back. */
export interface Suspect {
  /** `ci` is the absence of CI=true. `uncommitted` and `unmerged` are files that differ from the default branch. */
  kind: 'setup' | 'ignored' | 'variable' | 'ci' | 'uncommitted' | 'unmerged';
  name: string;
}

type Addition =
  [section: 'worktree', key: 'setup' | 'copy', item: string] | [section: 'sandbox', key: string, item: string];

export interface Cause {
  text: string;
  adds?: Addition[];
}

/** What was found out about the commands that failed. */
export interface Explanation {
  causes: Cause[];
  /** What else was seen, which is none of Wave's doing. */
  remarks: string[];
  /** False if not every suspect was tried, as when the time ran out. */
  isComplete: boolean;
  /** A host that the sandbox allows, and that did not deliver a package. */
  failedHost?: string;
}

const FAILED_DOWNLOAD =
  /^.*(?:failed to (?:fetch|download)|could not (?:(?:transfer|find) artifact|GET)|failed to read artifact descriptor|\bGET\b.*\b(?:404|50[234])\b|\b(?:404|50[234])\b.*\bGET\b|request to .* failed|no matching distribution|bad gateway|request failed).*$/gim;

/** The host from which a package manager says that it could not download. pip does not name it, nor always Maven. */
export function hostOfFailedDownload(output: string): string | undefined {
  const lines = output.match(FAILED_DOWNLOAD)?.join('\n');
  return lines && (hostsIn(lines)[0]?.replace(/:(443|80)$/, '') ?? 'a package registry');
}

/** `worktree.copy` takes git's patterns. */
export const asPattern = (path: string): string => (/^:|[*?[\\]/.test(path) ? `:(literal)${path}` : path);

/** A file is made from its example before the install, which may read it. A build comes after. */
export const withSetUp = (setup: readonly string[], more: readonly string[]): string[] =>
  uniq([...more.filter((command) => command.startsWith('test -e ')), ...setup, ...more]);

const some = (names: string[]): string =>
  clip(printable(listed(names.length > 6 ? [...names.slice(0, 5), `${names.length - 5} more`] : names)), 400);

const looksBuilt = (path: string): boolean =>
  /(^|\/)(dist|build|out|lib|target|_*gen(erated)?_*)\/|[._]gen|\.pb\./.test(path);

function causeOfKind(kind: Suspect['kind'], names: string[], branch: string): Cause {
  switch (kind) {
    case 'setup':
      return {
        text: `A fresh checkout needs ${some(names.map((name) => `\`${name}\``))} first.`,
        adds: names.map((name) => ['worktree', 'setup', name]),
      };
    case 'ignored': {
      const advice = names.some(looksBuilt)
        ? 'If a command makes it from your sources, add that to worktree.setup instead, since a copy would go stale.'
        : 'Agents can read what you copy, so leave real secrets out of it.';
      return {
        text: `A fresh checkout lacks ${some(names)}, which git ignores. ${advice}`,
        adds: names.map((name) => ['worktree', 'copy', asPattern(name)]),
      };
    }
    case 'variable':
      return {
        text: `The sandbox withholds ${some(names.map((name) => `$${name}`))}. Agents can read what you pass in.`,
        adds: names.map((name) => ['sandbox', 'env', name]),
      };
    case 'ci':
      return { text: `Wave sets CI=true, and it passes without. In ${CONFIG_FILE}, begin the command with: unset CI;` };
    case 'uncommitted':
      return { text: `It needs your uncommitted changes to ${some(names)}. Commit them, and get them onto ${branch}.` };
    case 'unmerged':
      return {
        text: `It needs your commits to ${some(names)}, which are not where rows start. Push or merge them to ${branch}.`,
      };
  }
}

export const causesOfSuspects = (suspects: readonly Suspect[], branch: string): Cause[] =>
  Object.entries(groupBy(suspects, ({ kind }) => kind)).map(([kind, ofKind]) =>
    causeOfKind(
      kind as Suspect['kind'],
      ofKind.map(({ name }) => name),
      branch,
    ),
  );

/** `name` is `localhost:PORT`, or the path of a Unix socket. */
export function causeOfService(name: string): Cause {
  const risk = /docker|podman|containerd|:237[56]$/.test(name)
    ? 'Whoever can start a container can leave the sandbox, and agents could too.'
    : 'Agents will reach it too.';
  return {
    text: `It calls this machine's server at ${printable(name)}, which the sandbox shuts out. ${risk}`,
    adds: [['sandbox', name.startsWith('/') ? 'read' : 'network', name]],
  };
}

export function causeOfDenial({ what, allow }: Denial): Cause {
  const [, key = '', item = '""'] = /^"(\w+)": \[(.*)\]$/.exec(allow) ?? [];
  return { text: `${what} is blocked by the sandbox.`, adds: [['sandbox', key, JSON.parse(item)]] };
}

export const causeOfTimeLimit = (minutes: number): Cause => ({
  text: `Wave ended it after ${minutes} min. If it needs longer, set this under "verify" in ${CONFIG_FILE}: "minutes": ${Math.max(30, minutes * 2)}`,
});

/** A line for each section, with the lists that the section has now, so that it can replace them. */
function linesToSet(
  { worktree: { setup, copy }, sandbox: { enabled, ...sandbox } }: Config,
  adds: Addition[],
): string[] {
  const sections: Record<string, Record<string, string[]>> = { worktree: { setup, copy }, sandbox };
  for (const [section, key, item] of adds) {
    const items = sections[section]?.[key] ?? [];
    sections[section] = {
      ...sections[section],
      [key]: key === 'setup' ? withSetUp(items, [item]) : uniq([...items, item]),
    };
  }
  return uniq(adds.map(([section]) => section)).map((section) => {
    const lists = Object.entries(sections[section] ?? {})
      .filter(([, items]) => items.length > 0)
      .map(([key, items]) => `"${key}": [${items.map((item) => JSON.stringify(item)).join(', ')}]`);
    return `  "${section}": { ${lists.join(', ')} }`;
  });
}

/** `where` is the default branch, with its repository if that is another. `otherwise` is the way to go on with a red one. */
export function describeExplanation(
  { causes, remarks, isComplete, failedHost }: Explanation,
  config: Config,
  where: string,
  otherwise: string,
): string {
  if (causes.length === 0 && failedHost)
    return `A download from ${failedHost} failed, and the sandbox had not blocked it. See whether your network reaches it, and whether it has that package.`;
  if (causes.length === 0) {
    const verdict = isComplete
      ? `That is on ${where}, before any change. Fix it, or ${otherwise}.`
      : `Wave could not finish looking whether its isolation is the cause. If it fails in a fresh clone too, fix it, or ${otherwise}.`;
    return [...remarks, verdict].join('\n');
  }
  const lines = linesToSet(
    config,
    causes.flatMap(({ adds = [] }) => adds),
  );
  return [
    'Wave runs this in a fresh checkout of its own, and found what is different there:',
    ...uniqBy(causes, ({ text }) => text).map(({ text }) => `- ${text}`),
    ...remarks,
    ...(lines.length > 0 ? [`Set this in ${CONFIG_FILE}:`, lines.join(',\n')] : []),
  ].join('\n');
}
