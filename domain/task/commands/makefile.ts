import { type Folder, filesLike } from './folder.js';

/** A target of a Makefile, or a recipe of a justfile. */
export interface Target {
  needs: string[];
  body: string;
}

export const MAKEFILES = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile', '.justfile'],
};
export type Runner = keyof typeof MAKEFILES;

function withVariables(text: string): string {
  const assignments = text.matchAll(/^(?:export +)?([\w-]+) *[:?]*= *(["']?)(.*?)\2 *(?:#.*)?$/gm);
  const values = new Map([...assignments].map(([, name, , value]) => [name, value]));
  values.set('MAKE', 'make');
  const fill = (part: string): string =>
    part.replace(/\$[({]([\w-]+)[)}]|\{\{ *([\w-]+) *\}\}/g, (whole, make, just) => values.get(make ?? just) ?? whole);
  return fill(fill(text));
}

/** Matches a rule. The groups are its head, what it needs, a command on the same line, and the lines below. */
export const RULE =
  /^@?([\w./-][^:\n#]*?)::?(?![:=])([^;#\n]*)(?:;(.*)|#.*)?((?:\n(?:[ \t#].*|ifn?(?:eq|def).*|else|endif|$))*)/gm;

/** The file that the runner reads, and those that it includes, whether they exist or not. */
export function makefilesOf(folder: Folder, runner: Runner, named?: string): string[] {
  const files = new Set([named ?? MAKEFILES[runner].find(folder.has) ?? []].flat());
  for (const file of files)
    for (const [, list = ''] of withVariables(folder.read(file)).matchAll(/^(?:[-s]?include|import\??) +(.+)/gm))
      for (const name of list.replace(/#.*|["']/g, '').match(/\S+/g) ?? []) {
        const matches = name.includes('*') ? filesLike(folder, name) : [name];
        for (const match of matches) files.add(match);
      }
  return [...files];
}

/** The targets by name, in the file's order. A recipe that must be given an argument is left out. */
export function readTargets(folder: Folder, runner: Runner, named?: string): Map<string, Target> {
  const text = makefilesOf(folder, runner, named).map(folder.read).join('\n').replaceAll('\\\n', ' ');
  const targets = new Map<string, Target>();
  for (const [, head = '', needs = '', inline = '', lines = ''] of withVariables(text).matchAll(RULE)) {
    const [first = '', ...rest] = head.trim().split(/\s+/);
    if (runner === 'just' ? rest.some((word) => !/^\*|=/.test(word)) : `${head}${needs}`.includes('=')) continue;
    const body = `${inline}${lines}`.replace(/^(ifn?(eq|def).*|else|endif)$/gm, '').replace(/^[ \t]*[@+-]*/gm, '');
    for (const name of runner === 'just' ? [first] : [first, ...rest]) {
      const known = targets.get(name) ?? { needs: [], body: '' };
      targets.set(name, { needs: [...known.needs, ...(needs.match(/[\w./-]+/g) ?? [])], body: known.body + body });
    }
  }
  return targets;
}
