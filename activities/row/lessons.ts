// Reads and writes a repository's lessons, in the user's checkout of it, which no agent can reach.

import { existsSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { compact, minBy, uniq, uniqBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { placesOf, readLines, searchLines } from '../../adapters/git/find-lines.js';
import { resolveCommit } from '../../adapters/git/repository.js';
import { scribe } from '../../adapters/project/scribe.js';
import { shortDigest } from '../../adapters/system/digest.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { withoutSecrets } from '../../adapters/system/secrets/outgoing.js';
import { redactedJson } from '../../adapters/system/secrets/secrets.js';
import { editTextFile, readTextFile } from '../../adapters/system/text-file.js';
import type { Job, Workspace } from '../../adapters/worktrees/place/place.js';
import { baseTip } from '../../adapters/worktrees/place/remote.js';
import { asWaveError } from '../../domain/base/errors.js';
import { dateOf, keyOf, oneLine } from '../../domain/base/text.js';
import type { LessonTask } from '../../domain/lessons/choose.js';
import { chooseLessons } from '../../domain/lessons/choose.js';
import type { Citation, Lesson } from '../../domain/lessons/file.js';
import { EMPTY_LESSONS, hasExpired, readLessons, withLessons, withoutLessons } from '../../domain/lessons/file.js';
import type { ProposedLesson } from '../../domain/row/corrections.js';
import type { GivenLesson } from '../../domain/row/ledger.js';
import { LESSONS_FILE } from '../../domain/task/ownership.js';

const MOST_CITED_LINES = 4;
const MOST_LINE_CHARACTERS = 300;
const MOST_LESSON_CHARACTERS = 300;

export const hasLessons = (root: string): boolean => existsSync(join(root, LESSONS_FILE));

/** Each lesson with the place that its code has in a commit, or null if the code is gone. */
async function relocated(root: string, commit: string, lessons: Lesson[]): Promise<(Lesson | null)[]> {
  const cited = await readLines(root, commit, uniq(lessons.flatMap(({ cites }) => cites?.file ?? [])));
  const inOwnFile = lessons.map(({ cites }) => {
    if (!cites) return undefined;
    if (!cites.code.length) return cited.has(cites.file) ? cites : undefined;
    return minBy(placesOf(cited, cites.code, cites.file), ({ line }) => Math.abs(line - cites.line));
  });
  const moved = lessons.flatMap(({ cites }, index) => (cites && !inOwnFile[index] ? [cites.code] : []));
  const elsewhere = await searchLines(root, commit, moved);
  return lessons.map((lesson, index) => {
    const { cites } = lesson;
    if (!cites) return lesson;
    const place = inOwnFile[index] ?? (cites.code.length ? placesOf(elsewhere, cites.code)[0] : undefined);
    return place ? { ...lesson, cites: { ...cites, ...place } } : null;
  });
}

const identityOf = ({ text, cites, confirmed }: Lesson): string => JSON.stringify([text, cites, confirmed]);

/** Deletes the lessons that have expired or whose code has left the commit, and returns the rest. */
async function pruned(root: string, commit: string, text: string): Promise<Lesson[]> {
  const listed = readLessons(text);
  const found = await relocated(root, commit, listed);
  const standing = found.map((lesson) => (lesson && !hasExpired(lesson, Date.now()) ? lesson : null));
  const gone = new Set(listed.filter((_, index) => !standing[index]).map(identityOf));
  if (gone.size)
    await editTextFile(root, LESSONS_FILE, (now) => withoutLessons(now, (lesson) => gone.has(identityOf(lesson))));
  return compact(standing);
}

/** All the rows of a wave ask about the same file and commit. */
const checked = new LRUCache<string, Lesson[]>({ max: 8, ttl: 3_600_000 });

/** The lessons that fit a task. Their code is first looked for on the default branch. */
export function recallLessons(
  workspace: Workspace,
  { base, task }: { job: Job; base: string; task: LessonTask },
): Promise<GivenLesson[]> {
  const { root } = workspace.place;
  return oneAtATime(`lessons:${root}`, async () => {
    const text = hasLessons(root) ? await readTextFile(root, LESSONS_FILE).catch(rethrow) : '';
    if (!text.trim()) return [];
    const tip = await baseTip(workspace, base);
    const key = shortDigest([root, tip, text]);
    const lessons = checked.get(key) ?? (await pruned(root, tip, text).catch(rethrow));
    checked.set(key, lessons);
    return JSON.parse(redactedJson(chooseLessons(lessons, task)));
  });
}

/** A fault in the file is named with its line, and no other try would cure it. */
function rethrow(error: unknown): never {
  throw asWaveError(error);
}

/** The cited line, and as many after it as it takes to tell that place from any other. Null if there is no such line. */
async function citationOf(root: string, { commit, file, line }: ProposedLesson): Promise<Citation | null> {
  const path = normalize(file);
  const isThere = !/[`\p{Cc}]/u.test(path) && line > 0 && (await resolveCommit(root, commit));
  const lines = isThere ? (await readLines(root, commit, [path])).get(path) : undefined;
  const rest = lines?.filter(({ number }) => number >= line).slice(0, MOST_CITED_LINES) ?? [];
  const code: string[] = [];
  for (const { text } of rest) {
    if (text.length > MOST_LINE_CHARACTERS || (await withoutSecrets(text)) !== text) break;
    code.push(text);
    if (placesOf(await searchLines(root, commit, [code]), code).length === 1) break;
  }
  return rest[0] && code.length ? { file: path, line: rest[0].number, code } : null;
}

export interface Learning {
  job: Job;
  /** The row's commit that has landed. */
  head: string;
  proposed: ProposedLesson[];
  /** The lessons that the row's agents were given. */
  used: string[];
}

/** Keeps what a landed row has taught, and confirms what it was given. Returns the new lessons. */
export async function keepLessons(
  { place: { root }, ref }: Workspace,
  { head, proposed, used }: Learning,
): Promise<string[]> {
  const today = dateOf(Date.now());
  const drafts: Lesson[] = [];
  for (const lesson of uniqBy(proposed.toReversed(), ({ text }) => keyOf(text)).reverse()) {
    const [text, cites] = [oneLine(lesson.text), await citationOf(root, lesson)];
    const from = `${lesson.by}, on row ${ref.row} of wave ${ref.wave}`;
    if (cites && keyOf(text) && text.length <= MOST_LESSON_CHARACTERS)
      drafts.push({ text, cites, from, confirmed: today });
  }
  // A later round may have removed the code.
  const learnt = compact(drafts.length ? await relocated(root, head, drafts) : []);
  return oneAtATime(`lessons:${root}`, async () => {
    if (!hasLessons(root)) {
      if (!learnt.length) return [];
      await scribe(root, { path: LESSONS_FILE, text: EMPTY_LESSONS });
    }
    await editTextFile(root, LESSONS_FILE, (text) => withLessons(text, learnt, used, today)).catch(rethrow);
    if (!learnt.length) return [];
    const kept = readLessons(await readTextFile(root, LESSONS_FILE));
    return learnt.flatMap(({ text, from }) => (kept.some((one) => one.text === text && one.from === from) ? text : []));
  });
}
