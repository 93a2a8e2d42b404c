// npm's lock file names a package by its folder, so two sides can put two versions in one place, and a merge keeps one.
// npm would choose the other anew, and might take a release that no row has tested.

type Ranges = Record<string, string>;
type Packages = Record<string, { version?: string; dependencies?: Ranges; devDependencies?: Ranges }>;

/** Only a cycle of versions nests this deep. */
const LONGEST_PATH = 1000;

const below = (folder: string, name: string): string => `${folder && `${folder}/`}node_modules/${name}`;

/** Where Node finds `name` from a folder. */
function resolve(packages: Packages, folder: string, name: string): string {
  const path = below(folder, name);
  return packages[path] || !folder ? path : resolve(packages, folder.replace(/\/?[^/]*$/, ''), name);
}

/** Judges the ranges `^1.2.3`, `~1.2.3` and `1.2.3` by their leading numbers. Any other is left to npm. */
function suits(range: string, version = ''): boolean {
  const fixed = /^(?:\^((?:0\.){0,2}\d+)[\d.]*|~(\d+\.\d+)[\d.]*|(\d[\d.]*))$/.exec(range)?.slice(1).join('');
  return !fixed || `${version}.`.startsWith(`${fixed}.`);
}

/** The merged lock file, in which each lost version lies below the package that needs it. */
export function withLostVersions(merged: string, sides: string[]): string {
  const read = (text: string): { packages?: Packages } => JSON.parse(text.trim());
  const lock = read(merged);
  const { packages = {} } = lock;
  const donors = sides.map((side) => read(side).packages ?? {});
  // Parents come first, and an entry that is added comes last, with the place that it had on its side.
  const origins = new Map(Object.keys(packages).map((path) => [path, path]));
  for (const [path, origin] of origins) {
    const { version, dependencies, devDependencies } = packages[path] ?? {};
    for (const [name, range] of Object.entries({ ...dependencies, ...devDependencies })) {
      if (suits(range, packages[resolve(packages, path, name)]?.version) || path.length > LONGEST_PATH) continue;
      for (const donor of donors.filter((side) => side[origin] && side[origin].version === version)) {
        const from = resolve(donor, origin, name);
        if (!donor[from] || !suits(range, donor[from].version)) continue;
        packages[below(path, name)] = donor[from];
        origins.set(below(path, name), from);
      }
    }
  }
  // npm keeps the indentation and the line ends that it finds.
  const text = `${JSON.stringify(lock, null, /\n([ \t]+)/.exec(merged)?.[1])}\n`;
  return merged.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}
