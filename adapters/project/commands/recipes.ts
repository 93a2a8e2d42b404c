import type { Folder } from '../folder.js';

/** A target of a Makefile, or a recipe of a justfile. */
export interface Recipe {
  needs: string[];
  body: string;
}

export const RECIPE_FILES = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile', '.justfile'],
};
export type Runner = keyof typeof RECIPE_FILES;

function withVariables(text: string): string {
  const assignments = text.matchAll(/^(?:export +)?([\w-]+) *[:?]*= *(["']?)(.*?)\2 *(?:#.*)?$/gm);
  const values = new Map([...assignments].map(([, name, , value]) => [name, value]));
  values.set('MAKE', 'make');
  const fill = (part: string): string =>
    part.replace(/\$[({]([\w-]+)[)}]|\{\{ *([\w-]+) *\}\}/g, (whole, make, just) => values.get(make ?? just) ?? whole);
  return fill(fill(text));
}

/** By name, in the file's order. A recipe that must be given an argument is left out. */
export function readRecipes(folder: Folder, runner: Runner): Map<string, Recipe> {
  const text = folder.read(RECIPE_FILES[runner].find(folder.has) ?? '').replaceAll('\\\n', ' ');
  const rule =
    /^@?([\w./-][^:\n#]*?)::?(?![:=])([^;#\n]*)(?:;(.*)|#.*)?((?:\n(?:[ \t#].*|ifn?(?:eq|def).*|else|endif|$))*)/gm;
  const recipes = new Map<string, Recipe>();
  for (const [, head = '', needs = '', inline = '', lines = ''] of withVariables(text).matchAll(rule)) {
    const [first = '', ...rest] = head.trim().split(/\s+/);
    if (runner === 'just' ? rest.some((word) => !/^\*|=/.test(word)) : `${head}${needs}`.includes('=')) continue;
    const body = `${inline}${lines}`.replace(/^(ifn?(eq|def).*|else|endif)$/gm, '').replace(/^[ \t]*[@+-]*/gm, '');
    for (const name of runner === 'just' ? [first] : [first, ...rest]) {
      const known = recipes.get(name) ?? { needs: [], body: '' };
      recipes.set(name, { needs: [...known.needs, ...(needs.match(/[\w./-]+/g) ?? [])], body: known.body + body });
    }
  }
  return recipes;
}
