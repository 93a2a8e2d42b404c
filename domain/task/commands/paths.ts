// Paths as git lists them. The top of the repository is ".".

export function joinPath(...paths: string[]): string {
  const parts: string[] = [];
  for (const part of paths.join('/').split('/')) {
    if (part === '..' && (parts.at(-1) ?? '..') !== '..') parts.pop();
    else if (part && part !== '.') parts.push(part);
  }
  return parts.join('/') || '.';
}

/** Whether `joinPath` would leave the path as it is. */
export const isPlain = (path: string): boolean => !/(^|\/)\.{0,2}(\/|$)/.test(path);

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
export const dirName = (path: string): string => joinPath(path, '..');
