import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../../adapters/project/project.js';
import { loadSecrets, redactKnown } from '../../../adapters/system/secrets/secrets.js';
import { readTextFile } from '../../../adapters/system/text-file.js';
import { InputError, UsageError } from '../../../domain/base/errors.js';
import { NAME_PATTERN } from '../../../domain/base/ids.js';
import { blocks } from '../../../domain/base/markdown.js';
import { clip, listed, tail } from '../../../domain/base/text.js';
import { roomFolder, type WarRoom } from '../../../domain/series/room/input.js';
import { readRoomFile } from '../../../domain/series/room/room-file.js';
import { SIZES, type Size, STARTER_BRIEF, starterFiles } from '../../../domain/series/room/starter.js';
import { tidy } from '../../../domain/sources/markdown/document.js';
import { writeNewFiles } from '../../session/new-files.js';

/** The brief and the principles go into the room's history and into every agent's brief. */
const MOST_CHARACTERS = 50_000;
const MOST_LESSONS = 10_000;

function folderOf(name: string): string {
  if (NAME_PATTERN.test(name) && name.length <= 60) return roomFolder(name);
  throw new UsageError(
    `"${clip(name, 100)}" cannot be a room's name. Use up to 60 letters, digits, dots, dashes and underscores.`,
  );
}

/** Writes a room's brief, principles and roles. Overwrites nothing, and returns the files written. */
export async function initRoom(
  { root }: Pick<Project, 'root'>,
  name: string,
  size: string = 'standard',
): Promise<string[]> {
  const folder = folderOf(name);
  if (!Object.hasOwn(SIZES, size)) throw new UsageError(`--size must be ${listed(Object.keys(SIZES), 'or')}.`);
  const files = Object.entries(starterFiles(size as Size)).map(([file, text]) => [`${folder}/${file}`, text]);
  return (await writeNewFiles(root, Object.fromEntries(files))).written;
}

export async function readRoom({ root }: Project, name: string): Promise<{ room: WarRoom; notes: string[] }> {
  const folder = folderOf(name);
  if (!existsSync(join(root, folder)))
    throw new UsageError(`There is no ${folder}. Make it with: wave room init ${name}`);
  await loadSecrets();
  const read = async (path: string, most = Number.POSITIVE_INFINITY): Promise<string> => {
    const file = `${folder}/${path}`;
    const text = tidy(await readTextFile(root, file));
    if (text.length <= most) return redactKnown(text);
    const cause = `it is longer than ${most} characters. Move some of it to a tracked file, and name that.`;
    throw new InputError([{ file, line: null, cause }]);
  };
  const { layers, maxDecisions, warnings } = readRoomFile(
    `${folder}/room.json`,
    await readTextFile(root, `${folder}/room.json`),
  );
  const [brief, dna] = [await read('BRIEF.md', MOST_CHARACTERS), await read('DNA.md', MOST_CHARACTERS)];
  const names = existsSync(join(root, folder, 'lessons')) ? await readdir(join(root, folder, 'lessons')) : [];
  const sessions = names
    .flatMap((file) => /^session-(\d+)-postmortem\.md$/.exec(file)?.[1] ?? [])
    .sort((a, b) => Number(a) - Number(b));
  const lessons = tail(
    blocks(...(await Promise.all(sessions.map((number) => read(`lessons/session-${number}-postmortem.md`))))),
    MOST_LESSONS,
  );
  const unwritten =
    brief === '' || brief === tidy(STARTER_BRIEF) ? [`Warning: ${folder}/BRIEF.md is not filled in.`] : [];
  const room = { name, brief, dna, lessons, session: Number(sessions.at(-1) ?? 0) + 1, layers, maxDecisions };
  return { room, notes: [...warnings, ...unwritten] };
}
