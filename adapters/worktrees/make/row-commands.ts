// What Wave has run for a row besides its agents, for `wave status` and `wave logs`: set-up commands, checks and hooks,
// and the parts of a set-up that are no command, such as a wait or a copy.

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { runFile } from '../../processes/run-folder.js';
import { loadJson, modifiedAt, namesIn, saveJson } from '../../system/files.js';
import { readRecord } from '../../system/records.js';
import { step } from '../../system/steps.js';
import type { RowPaths } from '../place/place.js';

/** Another row's set-up: the folder of its runs, and its worktree's id. */
type Awaited = { runs: string; id: string } | null;

interface Note {
  text: string;
  at: number;
  awaited: Awaited;
  hasEnded: boolean;
}

export interface RowCommand {
  kind: 'set-up' | 'check';
  /** The command, or words for what is no command. */
  command: string;
  /** The folder of the command's run. */
  dir: string | null;
  at: number;
  hasEnded: boolean;
}

/** Does a part of the set-up that is no command, and leaves a note of it among the row's runs. */
export async function noting<T>(place: RowPaths, text: string, awaited: Awaited, work: () => Promise<T>): Promise<T> {
  const [path, note] = [join(place.runs, `note-${randomUUID()}.json`), { text, awaited, at: Date.now() }];
  await saveJson(path, { ...note, hasEnded: false });
  return step(text, work).finally(() => saveJson(path, { ...note, hasEnded: true }));
}

async function runsIn(runs: string, pattern: RegExp): Promise<RowCommand[]> {
  return (await namesIn(runs)).flatMap((name): RowCommand[] => {
    const dir = join(runs, name);
    const at = pattern.test(name) && modifiedAt(runFile(dir, 'spec'));
    if (!at) return [];
    const command = readRecord<{ command: string[] }>(runFile(dir, 'spec'))?.command.at(-1) ?? '';
    const kind = name.startsWith('setup-') ? 'set-up' : 'check';
    return [{ kind, command, dir, at, hasEnded: existsSync(runFile(dir, 'status')) }];
  });
}

/** Oldest first. A wait is followed by the commands that were waited for. */
export async function rowCommands(runs: string): Promise<RowCommand[]> {
  const commands = await runsIn(runs, /^(setup|check|pre-push|proof)-/);
  for (const name of (await namesIn(runs)).filter((each) => /^note-.*\.json$/.test(each))) {
    const note = await loadJson<Note>(join(runs, name));
    if (!note) continue;
    const { text, at, awaited, hasEnded } = note;
    const others = awaited ? await runsIn(awaited.runs, new RegExp(`^setup-${awaited.id}-`)) : [];
    commands.push({ kind: 'set-up', command: text, dir: null, at, hasEnded });
    commands.push(...others.sort((a, b) => a.at - b.at).map((other) => ({ ...other, at })));
  }
  return commands.sort((a, b) => a.at - b.at);
}
