import { posix } from 'node:path';
import { shellWord } from '../../../domain/base/text.js';
import { dig, type Folder } from '../../../domain/task/commands/folder.js';
import type { Toolchain } from './toolchain.js';

export function rust(folder: Folder): Toolchain | null {
  if (!folder.has('Cargo.toml')) return null;
  const manifest = folder.data('Cargo.toml');
  const all = dig(manifest, 'workspace') ? ' --workspace' : '';
  const hasFile = (tool: string): boolean => folder.has(`${tool}.toml`) || folder.has(`.${tool}.toml`);
  const usesClippy =
    hasFile('clippy') || dig(manifest, 'lints', 'clippy') || dig(manifest, 'workspace', 'lints', 'clippy');
  return {
    name: 'rust',
    setup: ['cargo fetch'],
    tests: [`cargo test${all}`],
    linters: [
      ...(hasFile('rustfmt') ? ['cargo fmt --all --check'] : []),
      ...(usesClippy ? [`cargo clippy${all}`] : []),
    ],
  };
}

/** The folders that a go.work uses. */
export function goModules(text: string): string[] {
  const uses = [...text.replace(/\/\/.*/g, '').matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.+))/gm)];
  return uses.flatMap(([, block, line]) =>
    (block ?? line ?? '').split('\n').flatMap((dir) => dir.trim().replace(/^"|"$/g, '') || []),
  );
}

export function go(folder: Folder): Toolchain | null {
  if (!folder.has('go.mod') && !folder.has('go.work')) return null;
  // `./...` stops at the edge of a module.
  const modules = folder.has('go.work') ? goModules(folder.read('go.work')) : ['.'];
  const packages = modules.map((dir) => shellWord(`./${posix.join(dir, '...')}`)).join(' ');
  const usesLinter = ['yml', 'yaml', 'toml', 'json'].some((ending) => folder.has(`.golangci.${ending}`));
  return {
    name: 'go',
    setup: folder.has('vendor/modules.txt') ? [] : ['go mod download'],
    tests: [`go vet ${packages}`, `go test ${packages}`],
    linters: usesLinter ? [`golangci-lint run ${packages}`] : [],
  };
}
