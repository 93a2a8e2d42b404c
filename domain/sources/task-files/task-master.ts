import type { Node } from 'jsonc-parser';
import { InputError } from '../../base/errors.js';
import { NAME_PATTERN } from '../../base/ids.js';
import { blocks } from '../../base/markdown.js';
import { clip, keyOf, listed, oneLine, splitLines } from '../../base/text.js';
import { parseJsonTree } from '../../config/json-file.js';
import { type GateFinding, warn } from '../common/source-row.js';
import { tidy } from '../markdown/document.js';
import { replaceSpan, type TextEdit } from '../markdown/edits.js';
import { type ListedTask, originNote, type TaskFile } from './task.js';

const OPEN = ['', 'pending', 'todo', 'inprogress', 'notstarted'];
const DONE = ['done', 'completed', 'complete'];
const CANCELLED = ['cancelled', 'canceled'];

/** Of two keys with one name the last counts, as it does for Task Master. */
const field = (node: Node | undefined, key: string): Node | undefined =>
  node?.type === 'object'
    ? node.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1]
    : undefined;
const listOf = (node: Node | undefined): Node[] => (node?.type === 'array' ? (node.children ?? []) : []);
const endOf = ({ offset, length }: Node): number => offset + length;

function textOf(node: Node | undefined): string {
  return node?.type === 'array' ? listOf(node).map(textOf).join('\n') : tidy(String(node?.value ?? ''));
}

const textAt = (node: Node, key: string): string => textOf(field(node, key));
const statusOf = (node: Node): string => keyOf(textAt(node, 'status'));

/** The lists of tasks by tag. An untagged file has one list, under the empty name. */
function listsOf(tree: Node): Map<string, Node> {
  const tagged = (tree.type === 'object' ? (tree.children ?? []) : []).map(
    ({ children: [key, value] = [] }) => [String(key?.value), value] as const,
  );
  const lists = [['', tree] as const, ...tagged].flatMap(([tag, holder]) => {
    const list = field(holder, 'tasks');
    // An editor's tasks.json has tasks too, with labels and commands.
    const isOurs = listOf(list).length === 0 || listOf(list).some((task) => field(task, 'id') && field(task, 'title'));
    return list?.type === 'array' && isOurs ? [[tag, list] as const] : [];
  });
  return new Map(lists);
}

/** The tag to run: Task Master's current one, or the only one. Null if this is no file of Task Master's. */
export function chooseTag(file: string, text: string, current: string | undefined): string | null {
  const tags = [...listsOf(parseJsonTree(file, text)).keys()];
  const tag = [current, 'master', ''].find((wanted) => wanted !== undefined && tags.includes(wanted));
  if (tag !== undefined || tags.length < 2) return tag ?? tags[0] ?? null;
  const cause = `it has the tags ${clip(listed(tags), 300)}. Choose one with: task-master use-tag NAME`;
  throw new InputError([{ file, line: null, cause }]);
}

function tickOf(task: Node): TextEdit {
  const status = field(task, 'status');
  if (status) return { start: status.offset, end: endOf(status), text: '"done"' };
  const end = endOf(task.children?.at(-1) ?? task);
  return { start: end, end, text: ', "status": "done"' };
}

/** A subtask may be a bare sentence. */
const summaryOf = (subtask: Node): string =>
  oneLine([textOf(subtask), textAt(subtask, 'title'), textAt(subtask, 'description')].filter(Boolean).join(': '));

function describe(node: Node): string {
  const strategy = textAt(node, 'testStrategy');
  return blocks(textAt(node, 'description'), textAt(node, 'details'), strategy && `How to test it: ${strategy}`);
}

function taskOf(file: string, node: Node, line: number, cancelled: ReadonlySet<string>): ListedTask {
  const id = textAt(node, 'id');
  const title = oneLine(textAt(node, 'title')) || id;
  const status = statusOf(node);
  const subtasks = listOf(field(node, 'subtasks')).filter(summaryOf);
  const open = subtasks.filter((subtask) => ![...DONE, ...CANCELLED, 'deferred'].includes(statusOf(subtask)));
  const criteria = [...open.map(summaryOf), oneLine(textAt(node, 'testStrategy'))].filter(Boolean);
  const details = open.map((subtask) =>
    blocks(`Subtask: ${textOf(subtask) || textAt(subtask, 'title')}`, describe(subtask)),
  );
  const dependencies = field(node, 'dependencies');
  // "2.1" is a subtask of task 2, and lands with it.
  const blockers = textOf(dependencies)
    .split(/[\s,]+/)
    .map((value) => value.replace(/^(\d+)\.\d+$/, (whole, parent) => (id.includes('.') ? whole : parent)))
    .filter((value) => value && value !== id);
  const done = [...DONE, ...CANCELLED].includes(status);
  const findings: GateFinding[] = blockers
    .filter((value) => cancelled.has(value))
    .map((value) => warn('blockers', line, `depends on ${value}, which was cancelled, and does not wait for it.`));
  // Task Master gives the id of a task that was removed or moved to another.
  const traits = [title, textAt(node, 'description')].filter(Boolean);
  return {
    id,
    aliases: [id],
    traits,
    title,
    line,
    done,
    withheld: done || OPEN.includes(status) ? null : `its status is "${clip(oneLine(textAt(node, 'status')), 40)}"`,
    blockers: blockers.map((value) => ({ value, line })),
    findings,
    text: {
      body: blocks(describe(node), ...details, originNote(file)),
      criteria: criteria.length > 0 ? criteria : [oneLine(textAt(node, 'description')) || title],
      traits,
    },
    ticks: DONE.includes(status) ? [] : [tickOf(node)],
    parts: open
      .filter(({ type }) => type === 'object')
      .map((subtask) => ({ key: textAt(subtask, 'title'), tick: tickOf(subtask) })),
  };
}

/** Lays the new task out as the one before it is. */
function withTask(original: string, list: Node, title: string, description: string): string {
  const tasks = listOf(list);
  const next = tasks.reduce((most, task) => Math.max(most, Number.parseInt(textAt(task, 'id'), 10) || 0), 0) + 1;
  const last = tasks.at(-1);
  const id = field(last, 'id')?.type === 'string' ? String(next) : next;
  const rest = { details: '', testStrategy: '', status: 'pending', dependencies: [], priority: 'medium', subtasks: [] };
  const indentOf = (node: Node | undefined): string | undefined =>
    node && /\n([ \t]*)$/.exec(original.slice(Math.max(0, node.offset - 200), node.offset))?.[1];
  const outer = indentOf(last);
  const json = JSON.stringify(
    { id, title, description, ...rest },
    null,
    indentOf(last?.children?.[0])?.slice(outer?.length),
  );
  const lines = outer === undefined ? json : `\n${json}`.replaceAll('\n', `\n${outer}`);
  const end = last ? endOf(last) : list.offset + 1;
  return replaceSpan(original, { start: end, end }, last ? `,${lines}` : lines);
}

function tagNotes(file: string, tag: string, lists: ReadonlyMap<string, Node>): string[] {
  const isOpen = (task: Node): boolean => OPEN.includes(statusOf(task));
  const others = [...lists].flatMap(([name, list]) => (name !== tag && listOf(list).some(isOpen) ? name : []));
  if (others.length === 0) return [];
  const names = clip(listed(others, 'or'), 300);
  return [`${file}: these are the tasks of the tag ${tag || 'master'}. For ${names}: task-master use-tag NAME`];
}

/** Task Master's `tasks.json`: its tasks under one tag, with their own ids and dependencies. */
export function readTaskMaster(file: string, original: string, tag: string): TaskFile {
  const lists = listsOf(parseJsonTree(file, original));
  // Task Master moves an untagged file's tasks under "master" when it next writes it.
  const list = lists.get(tag) ?? (tag === '' ? lists.get('master') : undefined);
  if (!list) throw new InputError([{ file, line: null, cause: `it no longer has the tasks of ${tag || 'master'}.` }]);
  const nodes = listOf(list);
  const cancelled = new Set(
    nodes.filter((node) => CANCELLED.includes(statusOf(node))).map((node) => textAt(node, 'id')),
  );
  let [line, counted] = [1, 0];
  const tasks = nodes.map((node) => {
    line += splitLines(original.slice(counted, node.offset)).length - 1;
    counted = node.offset;
    return taskOf(file, node, line, cancelled);
  });
  const cause = 'this task needs an "id": a number, or up to 80 letters, digits, ".", "-" and "_".';
  const unnamed = tasks.filter(({ id, done }) => !done && !NAME_PATTERN.test(id));
  if (unnamed.length > 0) throw new InputError(unnamed.slice(0, 20).map((task) => ({ file, line: task.line, cause })));
  return {
    file,
    original,
    title: ['', 'master'].includes(tag) ? 'Tasks' : tag,
    tasks,
    inOrder: false,
    notes: tagNotes(file, tag, lists),
    withTask: (title, body) => withTask(original, list, title, body),
  };
}
