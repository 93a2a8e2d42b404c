import { randomUUID } from 'node:crypto';
import { type Folder, topFolder } from '../../domain/task/commands/folder.js';
import { dirName, joinPath } from '../../domain/task/commands/paths.js';
import { gitPaths, runGit } from '../git/git.js';

/** A larger file is a program or data. */
const LARGEST_TEXT = 2_000_000;
const LINK = '120000';
const MOST_HOPS = 8;

interface Entry {
  mode: string;
  id: string;
  size: number;
}

/** The files of one commit. Texts are fetched once they have been asked for: see `withTexts`. */
export class CommitFolder {
  /** Each symbolic link, with the path that it leads to in the end. */
  readonly links = new Map<string, string>();
  private readonly texts = new Map<string, string>();
  private readonly wanted = new Set<string>();
  private readonly top: Folder;

  private constructor(
    private readonly root: string,
    private readonly entries: Map<string, Entry>,
  ) {
    this.top = topFolder(new Map([...entries.keys()].map((path) => [path, true])), (path) => this.textOf(path));
  }

  static async open(root: string, commit: string): Promise<CommitFolder> {
    const lines = await gitPaths(root, ['ls-tree', '-r', '-l', '-z', commit]);
    const entries = lines.map((line): [string, Entry] => {
      const [mode = '', , id = '', size] = line.split(/\s+/, 4);
      return [line.slice(line.indexOf('\t') + 1), { mode, id, size: Number(size) }];
    });
    const folder = new CommitFolder(root, new Map(entries));
    await folder.readLinks();
    return folder;
  }

  /** Runs `use` again until it has had every text that it asks for. Each round costs one git command for a commit. */
  static async withTexts<T>(commits: CommitFolder[], use: (...tops: Folder[]) => T): Promise<T> {
    for (;;) {
      const result = use(...commits.map((commit) => commit.top));
      if (commits.every(({ wanted }) => wanted.size === 0)) return result;
      await Promise.all(commits.map((commit) => commit.fetch()));
    }
  }

  private async readLinks(): Promise<void> {
    const links = [...this.entries].filter(([, { mode }]) => mode === LINK);
    for (const [, { id }] of links) this.wanted.add(id);
    await this.fetch();
    const next = new Map(links.map(([path, { id }]) => [path, joinPath(dirName(path), this.texts.get(id) ?? '')]));
    for (const [path, first] of next) {
      let target = first;
      for (let hop = 0; hop < MOST_HOPS; hop++) target = next.get(target) ?? target;
      this.links.set(path, target);
    }
  }

  private textOf(path: string): string {
    const entry = this.entries.get(this.links.get(path) ?? path);
    // A submodule has no size.
    if (!entry || Number.isNaN(entry.size)) return '';
    // A large file's id stands in for its text, so that a change to the file still shows.
    if (entry.size > LARGEST_TEXT) return `!${entry.id}`;
    if (!this.texts.has(entry.id)) this.wanted.add(entry.id);
    return this.texts.get(entry.id) ?? '';
  }

  private async fetch(): Promise<void> {
    const ids = [...this.wanted];
    if (ids.length === 0) return;
    const mark = randomUUID();
    const { stdout } = await runGit(this.root, ['cat-file', `--batch=${mark}`], { input: `${ids.join('\n')}\n` });
    const texts = stdout.split(`${mark}\n`).slice(1);
    for (const [index, id] of ids.entries()) this.texts.set(id, texts[index]?.slice(0, -1) ?? '');
    this.wanted.clear();
  }
}
