import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { shortDigest } from '../../adapters/system/digest.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { isHeeded, type Remark } from '../../domain/row/remarks.js';
import type { OwedAnswer } from '../../domain/views/answers.js';

/** What became of a command: its final answer, or what must happen before it has one. */
export type ReplyOutcome = OwedAnswer | { is: 'telling' | 'landing' };

/** A final answer that is still to be given, to a command or to a PR's line comments. */
export type PendingAnswer = { row: string; on: string } & (
  | { to: 'command'; remark: string; excerpt: string; outcome: ReplyOutcome }
  | { to: 'lines' }
);

/** How far one channel has been read. Losing this file repeats nothing, since the journals and Wave's answers show the same. */
export interface ReplyProgress {
  /** When the wave began, in epoch milliseconds. Earlier remarks do not count. */
  since: number;
  /** A digest of each judged remark's text, by the remark's id. */
  judged: Record<string, string>;
  /** The answers still to be given, by the name that each one's marker will bear. */
  debts: Record<string, PendingAnswer>;
}

/** One run of a wave, in the checkout `home`. */
export interface WaveRunRef {
  home: string;
  wave: string;
  run: string;
}

const folderOf = ({ home, wave, run }: WaveRunRef): string => placeOf(home, { wave, run, row: '@replies' }).dir;

const fileOf = (waveRun: WaveRunRef, root: string | null): string =>
  join(folderOf(waveRun), `heard-${shortDigest(root)}.json`);

export const loadProgress = (waveRun: WaveRunRef, root: string | null): Promise<ReplyProgress | null> =>
  loadJson(fileOf(waveRun, root));

export const saveProgress = (waveRun: WaveRunRef, root: string | null, progress: ReplyProgress): Promise<void> =>
  saveJson(fileOf(waveRun, root), progress);

export const forgetProgress = (waveRun: WaveRunRef): Promise<void> =>
  rm(folderOf(waveRun), { recursive: true, force: true });

export const isFresh = ({ since, judged }: ReplyProgress, remark: Remark): boolean =>
  isHeeded(remark, since) && judged[remark.id] !== shortDigest(remark.body);
