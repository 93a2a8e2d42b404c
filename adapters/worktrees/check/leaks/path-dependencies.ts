import { isAbsolute, posix } from 'node:path';
import type { ProgramCall } from '../../../../domain/task/commands/calls.js';
import { dig, entriesOf, type Folder, textsOf } from '../../../../domain/task/commands/folder.js';
import { isSampleOrVendored } from '../../../project/folder.js';
import { goModules } from '../../../project/toolchains/compiled.js';
import { isInUserCheckout } from './user-checkout.js';

const matches = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, path = '']) => path);

/** Every `path` of a table that lies below a key for dependencies. */
function pathsIn(value: unknown, isDependency = false): string[] {
  return entriesOf(value).flatMap(([key, inner]) =>
    key === 'path' && isDependency
      ? textsOf(inner)
      : pathsIn(inner, isDependency || /dependencies$|^(patch|sources)$/.test(key)),
  );
}

function ofPackage(manifest: unknown): string[] {
  const tables = entriesOf(manifest).filter(([key]) =>
    /^((dev|optional)D|d)ependencies$|^(overrides|resolutions)$/.test(key),
  );
  const versions = textsOf(tables.flatMap(([, table]) => entriesOf(table).map(([, version]) => version)));
  const paths = versions.flatMap(
    (version) => /^(?:(?:file|link|portal):(?:\/\/)?|(?=\.\.\/|\/))(.+)/.exec(version)?.[1] ?? [],
  );
  return [...paths, ...textsOf(dig(manifest, 'workspaces'))];
}

interface Ecosystem {
  manifest: RegExp;
  /** The programs that would follow the path. */
  programs: RegExp;
  paths(top: Folder, file: string): string[];
}

const PYTHON = /^(uv|poetry|pdm|pip[\d.]*|python[\d.]*)$/;
const ECOSYSTEMS: Ecosystem[] = [
  { manifest: /^package\.json$/, programs: /^(npm|pnpm|yarn|bun)$/, paths: (top, file) => ofPackage(top.data(file)) },
  { manifest: /^Cargo\.toml$/, programs: /^cargo$/, paths: (top, file) => pathsIn(top.data(file)) },
  {
    manifest: /^go\.(mod|work)$/,
    programs: /^go$/,
    paths: (top, file) => [
      ...matches(top.read(file), /^[^/\n]*(?:\/[^/\n]+)*=>\s*"?([./][^\s"]*)/gm),
      ...goModules(top.read(file)),
    ],
  },
  { manifest: /^pyproject\.toml$/, programs: PYTHON, paths: (top, file) => pathsIn(dig(top.data(file), 'tool')) },
  {
    manifest: /^requirements.*\.txt$/,
    programs: PYTHON,
    paths: (top, file) =>
      matches(top.read(file), /^(?:-e\s+|--editable[=\s]+|\S+\s*@\s*)?(?:file:(?:\/\/)?)?(\.\.\S*|\/\S+)/gm),
  },
];

/** Dependencies by path that a row's checkout, which lies elsewhere, would not find or would find in the user's. */
export function pathDependencies(root: string, top: Folder, calls: readonly ProgramCall[]): string[] {
  const used = ECOSYSTEMS.filter(({ programs }) => calls.some(({ program }) => programs.test(program)));
  return used.flatMap(({ manifest, paths }) =>
    top.files
      .filter((file) => manifest.test(posix.basename(file)) && !isSampleOrVendored(file) && top.isTracked(file))
      .flatMap((file) =>
        paths(top, file).flatMap((path) => {
          if (isAbsolute(path))
            return isInUserCheckout(root, path)
              ? `${file} depends on ${path}, in your checkout, so a row's changes to it would not be checked. Write that path relative to ${file}.`
              : [];
          return /^\.\.(\/|$)/.test(posix.join(posix.dirname(file), path))
            ? `${file} depends on ${path}, outside the repository. A row's checkout lies elsewhere, and would not find it. Depend on a released version or a git URL, or make it a submodule.`
            : [];
        }),
      ),
  );
}
