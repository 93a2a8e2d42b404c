import { type Folder, filesLike } from '../commands/folder.js';
import { dirName } from '../commands/paths.js';
import { MAX_PATH_LENGTH } from '../plan-row.js';
import type { ChangedPart } from './manifests/settings.js';

const patternsOf = (text: string): string[] =>
  text.split('\n').flatMap((line) => (/^[^#\s]/.test(line) ? line.trimEnd() : []));

/** A .gitignore's pattern as a glob. A set of letters, such as `[ab]`, is widened to any letter. */
function globOf(pattern: string): string {
  const bare = pattern.replace(/^!|\/$|\\/g, '').replace(/\[[^[\]]+\]/g, '?');
  return bare.includes('/') ? bare.replace(/^\//, '') : `**/${bare}`;
}

/** The changes to a .gitignore that hide a tracked file. Many linters skip what it names, even if git tracks that. */
export function hidingLines(path: string, before: Folder, after: Folder): ChangedPart {
  const [old, now] = [patternsOf(before.read(path)), patternsOf(after.read(path))];
  const folder = after.at(dirName(path));
  const filesOf = (pattern: string): string[] =>
    [globOf(pattern), `${globOf(pattern)}/**`].flatMap((glob) => filesLike(folder, glob));
  const hides = (pattern: string): boolean => {
    if (pattern.length > MAX_PATH_LENGTH) return true;
    const shown = new Set(
      now.slice(now.lastIndexOf(pattern) + 1).flatMap((later) => (later.startsWith('!') ? filesOf(later) : [])),
    );
    return filesOf(pattern).some((file) => !shown.has(file) && !/(^|\/)\.(gitignore|(git)?keep)$/.test(file));
  };
  const lines = [
    ...old
      .filter((line) => line.startsWith('!') && !now.includes(line) && filesOf(line).length > 0)
      .map((line) => `-${line}`),
    ...now.filter((line) => !line.startsWith('!') && !old.includes(line) && hides(line)).map((line) => `+${line}`),
  ];
  // What a pattern hides depends on the exceptions that follow it.
  return { lines, content: [...lines, ...now.filter((line) => line.startsWith('!') || lines.includes(`+${line}`))] };
}
