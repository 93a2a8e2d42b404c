import { shellWord } from '../../domain/base/text.js';
import type { Folder } from '../../domain/task/commands/folder.js';
import { chooseChecks, type LeftOut, workOf } from './choose-checks.js';
import { readCiSteps } from './ci-steps.js';
import { isSampleOrVendored, openFolder } from './folder.js';
import { go, rust } from './toolchains/compiled.js';
import { jvm } from './toolchains/jvm.js';
import { node } from './toolchains/node.js';
import { python } from './toolchains/python.js';
import type { Toolchain } from './toolchains/toolchain.js';

/** The set-up and the checks that a repository's files point to. */
export interface ProposedCommands {
  setup: string[];
  profiles: { name: string; commands: string[] }[];
  leftOut: LeftOut[];
  /** Manifests and CI files that could not be read, each with the cause. */
  unread: string[];
}

const TOOLCHAINS: ((folder: Folder, ci: readonly string[]) => Toolchain | null)[] = [node, rust, go, python, jvm];

/** Reads files, and runs nothing of the project's. */
export async function proposeCommands(root: string): Promise<ProposedCommands> {
  const top = await openFolder(root);
  const steps = readCiSteps(top);
  const ciOf = (dir: string): string[] => steps.flatMap((step) => (step.dir === dir ? step.command : []));
  const toolchainsOf = (dir: string): Toolchain[] => TOOLCHAINS.flatMap((find) => find(top.at(dir), ciOf(dir)) ?? []);
  const atTop = toolchainsOf('.');
  // As in a repository with `backend` and `frontend`. Beside a project at the top, only CI can say that a folder matters.
  const below = atTop.length > 0 ? [] : top.files.flatMap((file) => /^([^/]+)\//.exec(file)?.[1] ?? []);
  const dirs = [...new Set([...below, ...steps.map(({ dir }) => dir)])].filter(
    (dir) => dir !== '.' && !isSampleOrVendored(`${dir}/`),
  );
  const isOwn = ({ name }: Toolchain): boolean => atTop.every((other) => other.name !== name);
  const parts = dirs
    .map((dir) => ({ dir, toolchains: toolchainsOf(dir).filter(isOwn) }))
    .filter(({ toolchains }) => toolchains.length > 0);

  const proposal: ProposedCommands = { setup: [], profiles: [], leftOut: [], unread: [] };
  const covered = new Set<string>();
  for (const { dir, toolchains } of [{ dir: '.', toolchains: atTop }, ...parts]) {
    const there = (command: string): string =>
      dir === '.' ? command : `cd ${shellWord(dir.replace(/^-/, './-'))} && ${command}`;
    const { checks, leftOut } = chooseChecks(top.at(dir), toolchains, ciOf(dir));
    const calls = checks.flatMap((check) => check.calls);
    proposal.setup.push(
      ...toolchains.flatMap(({ setup, provide }) => [...setup, ...(provide?.(calls) ?? [])]).map(there),
    );
    proposal.leftOut.push(...leftOut.map(({ command, reason }) => ({ command: there(command), reason })));
    // A Makefile at the top may run the folders' checks.
    for (const check of checks.filter((each) => dir === '.' || !workOf(each).every((work) => covered.has(work)))) {
      const name = dir === '.' ? check.group : dir;
      if (proposal.profiles.at(-1)?.name !== name) proposal.profiles.push({ name, commands: [] });
      proposal.profiles.at(-1)?.commands.push(there(check.command));
      for (const work of workOf(check)) covered.add(work);
    }
  }
  return { ...proposal, unread: [...top.broken].map(([file, cause]) => `${file}: ${cause}`) };
}
