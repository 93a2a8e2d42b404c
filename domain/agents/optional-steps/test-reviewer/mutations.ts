/** One line of a row's own change, made wrong. */
export interface Mutation {
  file: string;
  /** Numbered from 1. */
  line: number;
  text: string;
  kind: 'flipped comparison' | 'dropped guard' | 'changed constant';
}

type ChangedLine = Omit<Mutation, 'kind'>;

const SOURCE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|swift|cs|c|cc|cpp|h|hpp|php|lua|ex|dart|sh|sql|tf)$/i;
const TEST = /(^|\/)(tests?|specs?|__tests__|fixtures)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]*$/i;
const OPPOSITES: Record<string, string> = {
  '===': '!==',
  '!==': '===',
  '==': '!=',
  '!=': '==',
  '<=': '>',
  '>=': '<',
  '<': '>=',
  '>': '<=',
};

const MUTATORS: [Mutation['kind'], RegExp, (found: string) => string][] = [
  // With spaces around it, a "<" is neither a tag nor a type argument.
  ['flipped comparison', /[=!]==?(?!=)|(?<=\s)[<>]=?(?=\s)/, (found) => OPPOSITES[found] ?? found],
  ['dropped guard', /^\s*if\b.*\b(return|throw|raise)\b[^{]*$/, () => ''],
  ['changed constant', /\b(true|false)\b/, (found) => (found === 'true' ? 'false' : 'true')],
  ['changed constant', /\b(True|False)\b/, (found) => (found === 'True' ? 'False' : 'True')],
  ['changed constant', /(?<![\w.])\d{1,9}(?![\w])/, (found) => String(Number(found) + 1)],
];

export const isSourceFile = (file: string): boolean => SOURCE.test(file) && !TEST.test(file);

/** A change inside a string or a comment need not be a defect. Offsets stay the same. */
function codeOnly(line: string): string {
  const blank = (text: string): string => '\0'.repeat(text.length);
  if (/^\s*(\*|\/\*|--\s|import\b)/.test(line)) return blank(line);
  return line.replace(/(["'`])(\\.|(?!\1)[^\\])*\1|(\/\/|(?<!\S)#).*/g, blank);
}

/** Every defect that can be planted in these lines, the plainest kind first. */
export function mutationsOf(lines: readonly ChangedLine[]): Mutation[] {
  return MUTATORS.flatMap(([kind, pattern, replace]) =>
    lines.flatMap(({ file, line, text }) => {
      const found = text.length > 500 ? null : pattern.exec(codeOnly(text));
      if (!found) return [];
      const mutated = text.slice(0, found.index) + replace(found[0]) + text.slice(found.index + found[0].length);
      return [{ file, line, kind, text: mutated }];
    }),
  );
}

/** A file's text with the mutation made. An empty line is dropped. */
export function mutate(fileText: string, { line, text }: Mutation): string {
  return fileText
    .split('\n')
    .toSpliced(line - 1, 1, ...(text ? [text] : []))
    .join('\n');
}

/** The added lines of one file's patch, made with no context lines. */
export function addedLines(file: string, patch: string): ChangedLine[] {
  const lines: ChangedLine[] = [];
  let next = 0;
  for (const line of patch.split('\n')) {
    const start = /^@@ \S+ \+(\d+)/.exec(line)?.[1];
    if (start) next = Number(start);
    else if (next > 0 && line.startsWith('+')) lines.push({ file, line: next++, text: line.slice(1) });
  }
  return lines;
}
