import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { shortDigest } from '../../adapters/system/digest.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { isHeeded, type Remark } from '../../domain/row/remarks.js';
import type { OwedAnswer } from '../../domain/views/answers.js';

/** What became of a command: its final answer, or what must happen before it has one. */
export type Outcome = OwedAnswer | { is: 'telling' | 'landing' };

/** A final answer that is still to be given, to a command or to a PR's line comments. */
export type Debt = { row: string; on: string } & (
  | { to: 'command'; remark: string; excerpt: string; outcome: Outcome }
  | { to: 'lines' }
);

/** What has been read at one venue. Losing it repeats nothing, since the journals and Wave's answers show the same. */
export interface Heard {
  since: number;
  /** By a remark's id, a digest of its text. */
  judged: Record<string, string>;
  /** By the name that its answer will bear. */
  debts: Record<string, Debt>;
}

/** One run of a wave, in the checkout `home`. */
export interface Listener {
  home: string;
  wave: string;
  run: string;
}

const folderOf = ({ home, wave, run }: Listener): string => placeOf(home, { wave, run, row: '@replies' }).dir;

/** `root` is the venue's. */
const fileOf = (listener: Listener, root: string | null): string =>
  join(folderOf(listener), `heard-${shortDigest(root)}.json`);

export const loadHeard = (listener: Listener, root: string | null): Promise<Heard | null> =>
  loadJson(fileOf(listener, root));

export const saveHeard = (listener: Listener, root: string | null, heard: Heard): Promise<void> =>
  saveJson(fileOf(listener, root), heard);

export const forgetHeard = (listener: Listener): Promise<void> =>
  rm(folderOf(listener), { recursive: true, force: true });

export const isFresh = ({ since, judged }: Heard, remark: Remark): boolean =>
  isHeeded(remark, since) && judged[remark.id] !== shortDigest(remark.body);
