// Reads a manifest or a lock file as nested parts that print back to the very same text. A merge can then move whole
// entries and keep the file's formatting, which a parser of the format's values would lose.

/** One entry, as `lead head parts… close comma note`. */
export interface Part {
  /** The white space before the entry. */
  lead: string;
  head: string;
  parts: Part[];
  close: string;
  comma: string;
  /** A comment on the entry's last line. */
  note: string;
  /** Whether commas divide the parts. */
  hasCommas?: boolean;
  isComment?: boolean;
}

const EMPTY = { lead: '', head: '', close: '', comma: '', note: '' };
const part = (fields: Partial<Part> = {}): Part => ({ ...EMPTY, parts: [], ...fields });

export const bodyOf = ({ head, parts, close }: Part): string => head + parts.map(print).join('') + close;
export const print = (one: Part): string => one.lead + bodyOf(one) + one.comma + one.note;

const STRING = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;

/** A format of brackets. Its entries end at a line's end, or with `hasCommas` at a comma between brackets. */
export function readBrackets(text: string, comment: RegExp, hasCommas: boolean): Part {
  const tokens = text.match(new RegExp(`${comment.source}|${STRING}|\\s+|\\w+|[^]`, 'g')) ?? [];
  const startsComment = new RegExp(`^(?:${comment.source})`);
  let at = 0;

  function readInto(list: Part, isTop: boolean): void {
    let [entry, space]: [Part | undefined, string] = [undefined, ''];
    for (let token = tokens[at++]; token !== undefined; token = tokens[at++]) {
      if (/^\s/.test(token)) {
        space += token;
        if (token.includes('\n') && !list.hasCommas) entry = undefined;
        continue;
      }
      if (!isTop && /^[)\]}]$/.test(token)) {
        list.close = space + token;
        return;
      }
      const last = list.parts.at(-1);
      if (startsComment.test(token)) {
        if (last && !space.includes('\n')) last.note += space + token;
        else list.parts.push(part({ lead: space, head: token, isComment: true }));
        entry = undefined;
      } else if (token === ',' && list.hasCommas && entry) {
        [entry.comma, entry] = [space + token, undefined];
      } else {
        if (!entry) {
          entry = part({ lead: space });
          list.parts.push(entry);
          space = '';
        }
        // Only an entry's last brackets are opened.
        if (/^[([{]$/.test(token)) {
          Object.assign(entry, { head: bodyOf(entry) + space + token, parts: [], close: '', hasCommas });
          readInto(entry, false);
        } else entry[entry.close ? 'close' : 'head'] += space + token;
      }
      space = '';
    }
    list.close = space;
  }

  const top = part();
  readInto(top, true);
  return top;
}

export const readJson = (text: string): Part => readBrackets(text, /\/\/.*/, true);

/** A table holds its keys, and an element such as `[[package]]` also its own tables. */
export function readToml(text: string): Part {
  const top = readBrackets(text, /#.*/, true);
  let table = part();
  const tables = [table];
  for (const entry of top.parts) {
    if (!entry.head.startsWith('[')) {
      table.parts.push(entry);
      continue;
    }
    table = part({ lead: entry.lead, head: bodyOf(entry) + entry.note });
    const owner = tables.at(-1);
    const name = /^\[\[(.+?)\]\]/.exec(owner?.head ?? '')?.[1];
    (owner && name && table.head.replace(/^\[+/, '').startsWith(`${name}.`) ? owner.parts : tables).push(table);
  }
  return { ...top, parts: tables };
}

/** A format in which a line holds the lines below it that are indented further. */
export function readIndented(text: string): Part {
  const top = part({ close: text.slice(text.trimEnd().length) });
  const open: [indent: number, Part][] = [];
  for (const [, lead = '', head = ''] of text.trimEnd().matchAll(/(\s*)(\S[^\r\n]*)/g)) {
    const indent = lead.length - lead.lastIndexOf('\n');
    while ((open.at(-1)?.[0] ?? 0) >= indent) open.pop();
    const line = part({ lead, head, isComment: head.startsWith('#') });
    (open.at(-1)?.[1] ?? top).parts.push(line);
    if (!line.isComment) open.push([indent, line]);
  }
  return top;
}

export function readXml(text: string): Part {
  const top = part({ close: text.slice(text.trimEnd().length) });
  const open = [top];
  const tokens = /(\s*)(<!--[\s\S]*?-->|<!\[CDATA\[[\s\S]*?\]\]>|<[^>]*>|[^<]*[^<\s])/g;
  for (const [, lead = '', head = ''] of text.trimEnd().matchAll(tokens)) {
    const parent = open.at(-1) ?? top;
    if (head.startsWith('</')) {
      parent.close = lead + head;
      open.pop();
    } else {
      const node = part({ lead, head, isComment: head.startsWith('<!--') });
      parent.parts.push(node);
      if (/^<\w/.test(head) && !head.endsWith('/>')) open.push(node);
    }
  }
  return top;
}
