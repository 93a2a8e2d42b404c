import { clip, keyOf, listed } from '../../base/text.js';
import type { Stated } from '../common/source-row.js';
import type { MarkdownDoc } from '../markdown/document.js';
import { readFileList } from '../markdown/file-list.js';
import { linesOf } from '../markdown/lines.js';
import { meansNone, plain, withoutRemark } from '../markdown/values.js';
import type { Fenced, ReportFault, WaveSection } from './sections.js';

/** A wave file being read. */
export interface ReadContext {
  document: MarkdownDoc;
  report: ReportFault;
}

export interface Setting extends Stated {
  key: string;
}

const ONE_WORD = /^\S*[^\s.:!?]$/;
const ONE_SETTING = /^[*_`]*[\w.\\-]+[*_`]*\s*[:：]\S*\s*(\S*[^\s.]|[{"].*)$/;

/** A section's bullets. Prose is passed over, but not a line that is an item in all but its dash. */
function readItems({ document, report }: ReadContext, section: WaveSection | undefined, bare: RegExp): Stated[] {
  const items: Stated[] = [];
  let open: Stated | undefined;
  for (const { kind, text, line, indented, node } of linesOf(document, section?.nodes ?? [])) {
    const value = text.replace(/<!--.*?-->/g, '').trim();
    if (['code', 'table'].includes(node.type)) report(line, 'Wave reads only bullets here. Write each as "- …".');
    else if (kind === 'more' && indented && open) open.value += ` ${value}`;
    else {
      open = kind === 'bullet' || kind === 'task' || bare.test(value) ? { value, line } : undefined;
      if (open) items.push(open);
    }
  }
  return items.filter(({ value }) => !meansNone(value));
}

export function splitSetting({ value: text, line }: Stated): Setting | null {
  const [, , key, value = ''] = /^(\*\*|__|`|)([^\s:：*`][^:：*`]*?)(?:\1\s*[:：]|[:：]\1)(.*)$/s.exec(text) ?? [];
  return key ? { key: plain(key), value: value.trim(), line } : null;
}

/** Bullets of the form `key: value`, each key once. */
export function readSettings(context: ReadContext, section: WaveSection | undefined): Setting[] {
  const settings = new Map<string, Setting>();
  for (const item of readItems(context, section, ONE_SETTING)) {
    const setting = splitSetting(item) ?? splitSetting({ ...item, value: plain(item.value) });
    const first = settings.get(setting?.key.toLowerCase() ?? '');
    if (!setting?.value) context.report(item.line, `"${clip(item.value, 60)}" must be written as "- key: value".`);
    else if (first) context.report(item.line, `"${setting.key}" is given twice, also on line ${first.line}. Keep one.`);
    else settings.set(setting.key.toLowerCase(), setting);
  }
  return [...settings.values()];
}

/** The settings of a section that has a fixed set of keys, by those keys. */
export function readKeyed<Key extends string>(
  context: ReadContext,
  section: WaveSection | undefined,
  keys: readonly Key[],
): Partial<Record<Key, Stated>> {
  const found: Partial<Record<Key, Stated>> = {};
  for (const { key, value, line } of readSettings(context, section)) {
    const name = keys.find((known) => keyOf(known) === keyOf(key));
    if (name) found[name] = { value, line };
    else context.report(line, `"${clip(key, 60)}" is not a key here. Use ${listed(keys, 'or')}.`);
  }
  return found;
}

export function readIds(context: ReadContext, section: WaveSection | undefined): Stated[] {
  const ids = readItems(context, section, ONE_WORD).flatMap(({ value, line }) =>
    withoutRemark(value)
      .split(',')
      .map((id) => ({ value: plain(id).toLowerCase(), line })),
  );
  return ids.filter(({ value, line }, index) => {
    const isId = /^[\p{L}\d][\p{L}\d._-]*$/u.test(value);
    if (value && !isId) context.report(line, `"${clip(value, 60)}" is not an id. Use letters, digits and dashes.`);
    return isId && ids.findIndex((other) => other.value === value) === index;
  });
}

export const asPaths = (items: readonly Stated[]): Stated[] =>
  readFileList([{ values: items.map((item) => ({ ...item, form: 'bullet' })) }]);

export const readPathItems = (context: ReadContext, section: WaveSection | undefined): Stated[] =>
  readItems(context, section, /^(path:.*|\S*[/.]\S*[^\s.:])$/);

/** A prompt is plain text: its files are the bullets from "File ownership" to the next bare label. */
export function ownedPaths({ lines, line: first }: Fenced): Stated[] {
  const items: Stated[] = [];
  let owning = false;
  for (const [index, text] of lines.map((raw) => raw.trim()).entries()) {
    const label = /^[#*_\s]*file\s+ownership\b(?:.*?:[*_]*\s+(\S*[/.]\w.*))?/i.exec(text);
    const value = label ? label[1] : /^(?:[-*+]|\d+[.)])\s+(.+)/.exec(text)?.[1];
    if (label) owning = true;
    else if (!value && /^([*_]*\p{L}[\p{L}\d _/-]*[*_]*:[*_]*$|#+\s)/u.test(text)) owning = false;
    if (owning && value) items.push({ value, line: first + index });
  }
  return asPaths(items);
}
