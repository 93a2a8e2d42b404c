import { blocks } from '../../base/markdown.js';
import { count } from '../../base/text.js';
import { sourceOf } from '../markdown/document.js';
import { plain } from '../markdown/values.js';
import { appended, bodyOf, bulletOf, contentOf, isStruckOut, newBox, partOf, tickOf, titleOf } from './boxes.js';
import { type UnnamedTask, withIds } from './ids.js';
import type { Box, BoxOutline } from './outline.js';
import type { TaskFile } from './task.js';

const FOLLOW_UPS = 'Follow-ups';

const openIn = ({ nested }: Box): Box[] => nested.filter((box) => box.state === 'open' && !isStruckOut(box));

function whyWithheld({ document }: BoxOutline, box: Box): string | null {
  if (box.state === 'unclear') return `its box holds "${sourceOf(document, box.mark).trim()}"; empty it to run it`;
  return isStruckOut(box) ? 'it is struck out' : null;
}

function taskOf(file: string, outline: BoxOutline, box: Box): UnnamedTask {
  const done = box.state === 'ticked';
  const open = done ? [] : openIn(box);
  const context = [...box.sections.map(({ title }) => title), ...box.leads].join(' > ');
  return {
    title: plain(box.title),
    subject: plain(box.title),
    context,
    content: contentOf(outline, { start: box.mark.end, end: box.end }, box.nested),
    line: box.line,
    done,
    withheld: whyWithheld(outline, box),
    blockers: [],
    findings: [],
    text: {
      body: bodyOf(file, outline, context, [box]),
      criteria: (open.length > 0 ? open : [box]).map(({ text }) => text),
    },
    ticks: box.state === 'open' ? [tickOf(box)] : [],
    parts: open.map(partOf),
  };
}

function buriedNotes(file: string, { boxes }: BoxOutline): string[] {
  const buried = boxes.filter(({ state }) => state === 'ticked').flatMap(openIn);
  if (!buried[0]) return [];
  const what = count(buried.length, 'open box', 'open boxes');
  return [`${file}:${buried[0].line}: Wave leaves out ${what} under ticked ones. Untick the outer box to run them.`];
}

/** A hand-kept list: a task for each top-level box, side by side. */
export function readChecklist(file: string, outline: BoxOutline): TaskFile {
  const last = outline.sections.at(-1);
  // The file may end with a heading such as "Done".
  const heading = last && last.title !== FOLLOW_UPS && `${'#'.repeat(Math.min(last.depth, 2))} ${FOLLOW_UPS}`;
  return {
    file,
    original: outline.document.original,
    title: titleOf(file, outline),
    tasks: withIds(outline.boxes.map((box) => taskOf(file, outline, box))),
    inOrder: false,
    notes: buriedNotes(file, outline),
    withTask: (title, body) => appended(outline, blocks(heading, newBox(bulletOf(outline), title, body))),
  };
}
