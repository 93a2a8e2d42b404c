import { blocks, inline } from '../../base/markdown.js';
import { clip, count } from '../../base/text.js';
import type { TextSpan } from '../markdown/document.js';
import { plain } from '../markdown/values.js';
import {
  appended,
  BOX_NUMBER,
  bodyOf,
  bulletOf,
  contentOf,
  isStruckOut,
  newBox,
  partOf,
  tickOf,
  titleOf,
} from './boxes.js';
import { type UnnamedTask, withIds } from './ids.js';
import type { Box, BoxOutline, BoxSection } from './outline.js';
import type { TaskFile } from './task.js';

/** `Phase 2:`, `Step 3 -` or `1.`, perhaps behind an emoji. A version or a year is no such number. */
const HEADING_NUMBER =
  /^[^\p{L}\d]*(?:(?:phase|step|stage|part|milestone|sprint|task)(?:\s*\d[\w.]*|\s+(?:[a-z]\d*|[ivx]+)(?=\s*(?:[:：.\p{Pd}]|$)))|\d{1,3}[a-z]?[.):](?=\s))[\s*:：.\p{Pd}]*/iu;
const STORY_NUMBER = /^user story \d+[\s:：\p{Pd}]*/iu;

/** The top-level boxes that make one row, and the heading or whole-numbered box that they stand under. */
interface Group {
  head: Box | null;
  section: BoxSection | null;
  boxes: Box[];
  spans: TextSpan[];
}

function numberOf({ title }: Box): { whole?: string; major?: string } | null {
  const found = BOX_NUMBER.exec(title.replace(/^~~/, ''))?.groups;
  return found ? { whole: found.whole ?? found.task, major: found.major } : null;
}

const isPhase = ({ title }: BoxSection): boolean => HEADING_NUMBER.test(title);

export function isNumbered({ boxes }: BoxOutline): boolean {
  const numbered = boxes.filter((box) => numberOf(box) || box.sections.some(isPhase));
  // Lists of things to verify, which are no tasks, often follow numbered tasks and may outnumber them.
  const opensWithNumbers = boxes.length > 1 && boxes.slice(0, 2).every((box) => numberOf(box));
  return opensWithNumbers || numbered.length * 2 > boxes.length;
}

/** A heading that holds every box is a title, where there are headings to group by below it. */
function sectionsBelowTitle({ boxes }: BoxOutline): (box: Box) => BoxSection[] {
  const [first] = boxes;
  const shared = first?.sections.filter((section) => boxes.every((box) => box.sections.includes(section))) ?? [];
  return (box) => (box.sections.length > shared.length ? box.sections.slice(shared.length) : box.sections.slice(-1));
}

function groupsOf(outline: BoxOutline): { groups: Group[]; strays: Box[] } {
  const { boxes, sections, document } = outline;
  const sectionsOf = sectionsBelowTitle(outline);
  // Whole-numbered tasks that have no parts are small boxes, and go with their phase.
  const haveParts = boxes.some((box) => numberOf(box)?.major || (numberOf(box)?.whole && box.nested.length > 0));
  const hasNumbers = isNumbered(outline);
  const byKey = new Map<Box | BoxSection | string, Group>();
  const strays: Box[] = [];
  let task: Box | null = null;
  for (const [index, box] of boxes.entries()) {
    // In a file without numbers, every box goes with its heading.
    const number = hasNumbers ? numberOf(box) : {};
    const phase = sectionsOf(box).find(isPhase);
    if (number?.whole && (haveParts || !phase)) task = box;
    else if (task && !isPartOf(task, box)) task = null;
    const section = task ? null : (phase ?? (number && sectionsOf(box)[0]) ?? null);
    const key = task ?? section ?? (number && (number.major ?? ''));
    if (key === null) {
      strays.push(box);
      continue;
    }
    const group = byKey.get(key) ?? { head: task, section, boxes: [], spans: section ? [section] : [] };
    byKey.set(key, group);
    group.boxes.push(box);
    if (section) continue;
    // A box's details are not always indented under it.
    const ends = [boxes[index + 1], sections.find(({ start }) => start > box.start)];
    group.spans.push({ start: box.start, end: Math.min(...ends.map((next) => next?.start ?? document.text.length)) });
  }
  return { groups: [...byKey.values()], strays };
}

function isPartOf(task: Box, box: Box): boolean {
  const { whole, major } = numberOf(box) ?? {};
  return !whole && (major === numberOf(task)?.whole || box.sections.at(-1) === task.sections.at(-1));
}

function taskOf(file: string, outline: BoxOutline, { head, section, boxes, spans }: Group): UnnamedTask {
  const [first] = boxes as [Box];
  const all = boxes.flatMap((box) => [box, ...box.nested]);
  const dropped = head && isStruckOut(head) ? all : all.filter(isStruckOut).flatMap((box) => [box, ...box.nested]);
  const open = all.filter((box) => box.state !== 'ticked' && !dropped.includes(box));
  const parts = open.filter((box) => box !== head);
  const unheaded = numberOf(first)?.major ? plain(first.title) : titleOf(file, outline);
  const title = head ? plain(head.title) : (section?.title ?? unheaded);
  const above = section ? first.sections.slice(0, first.sections.indexOf(section)) : first.sections;
  const context = above.map((outer) => outer.title).join(' > ');
  const within = ({ start, end }: TextSpan): Box[] => all.filter((box) => box.start >= start && box.start < end);
  return {
    title,
    subject: title.replace(section ? HEADING_NUMBER : BOX_NUMBER, '').replace(STORY_NUMBER, '') || title,
    context,
    content: spans.map((span) => contentOf(outline, span, within(span))).join(''),
    line: section?.line ?? first.line,
    done: open.length === 0,
    withheld: null,
    blockers: [],
    findings: [],
    text: {
      body: bodyOf(file, outline, context, spans),
      criteria: (parts.length > 0 ? parts : [first]).map(({ text }) => text),
    },
    ticks: open.filter((box) => box === head).map(tickOf),
    parts: parts.map(partOf),
  };
}

function strayNotes(file: string, strays: readonly Box[]): string[] {
  const open = strays.filter(({ state }) => state !== 'ticked');
  if (!open[0]) return [];
  const [what, title] = [count(open.length, 'open box', 'open boxes'), clip(open[0].title, 60)];
  return [`${file}:${open[0].line}: Wave leaves out ${what} with no number and in no phase, such as "${title}".`];
}

/** The next phase or task, in the form that the last one has. */
function newGroup(outline: BoxOutline, groups: readonly Group[], title: string, body: string): string {
  const numbers = groups.map(({ head, section }) => Number(/\d{1,3}/.exec((head ?? section)?.title ?? '')?.[0] ?? 0));
  const number = Math.max(groups.length, ...numbers) + 1;
  const { head, section } = groups.at(-1) ?? {};
  const bullet = bulletOf(outline);
  if (head) return newBox(bullet, `${number}. ${title}`, body);
  const label = /phase/i.test(section?.title ?? '') ? `Phase ${number}: ` : `${number}. `;
  return blocks(
    `${'#'.repeat(section?.depth ?? 2)} ${isNumbered(outline) ? label : ''}${inline(title)}`,
    newBox(bullet, title, body),
  );
}

/** The `tasks.md` of spec-kit, Kiro or OpenSpec: a task for each phase or whole number, one after another. */
export function readNumbered(file: string, outline: BoxOutline): TaskFile {
  const { groups, strays } = groupsOf(outline);
  return {
    file,
    original: outline.document.original,
    title: titleOf(file, outline),
    tasks: withIds(groups.map((group) => taskOf(file, outline, group))),
    inOrder: true,
    notes: strayNotes(file, strays),
    withTask: (title, body) => appended(outline, newGroup(outline, groups, title, body)),
  };
}
