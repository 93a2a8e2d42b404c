// What Wave quotes of a command that failed. A test runner ends with counts and coverage, so the end of its output says
// neither which test failed nor how.

import { dropWhile, takeRightWhile, takeWhile, uniq } from 'es-toolkit';
import { blocks } from '../base/markdown.js';
import { clip, count, splitLines, tail } from '../base/text.js';

/** How much of an output is worth reading. Coverage and further suites may follow the test that failed. */
export const SEARCHED_CHARACTERS = 1_000_000;

/** How one test runner reports a failed test. */
interface Runner {
  /** The line that names the test. */
  begins: RegExp;
  /** The first line that is no longer about that test. */
  ends: RegExp;
  /** Such reports come only after this line. */
  after?: RegExp;
  /** Where only some lines of a report say what went wrong. */
  keeps?: RegExp;
  /** The line at which the failure follows whatever the test has printed. */
  from?: RegExp;
  /** For a runner that gives the assertion before the name: that assertion, from the lines before. */
  earlier?(name: string, before: string[]): string[];
}

/** With -v, Go prints a test's messages as it runs. */
function goMessages(header: string, before: string[]): string[] {
  const name = /FAIL: (\S+)/.exec(header)?.[1];
  const start = before.findLastIndex((line) => /^=== \w+ +(\S+)$/.exec(line)?.[1] === name);
  return start < 0 ? [] : takeWhile(before.slice(start + 1), (line) => /^\s+(?!\s|--- )/.test(line));
}

function bunMessages(_header: string, before: string[]): string[] {
  const own = takeRightWhile(before, (line) => !/^\((pass|fail|skip)\)/.test(line));
  return dropWhile(own, (line) => !/^\w*error: /i.test(line));
}

const RUNNERS: Record<string, Runner> = {
  jest: { begins: /^\s*● (?!Console$)/, ends: /^(\S|\s*● )/ },
  vitest: { begins: /^ FAIL {2}\S/, ends: /^(⎯| FAIL )/ },
  tap: { begins: /^\s*not ok \d+(?!.*# TODO)/, ends: /^\s*(\.\.\.$|(not )?ok \d|1\.\.\d|stack:|code:)/ },
  node: { after: /^✖ failing tests:/, begins: /^✖ /, ends: /^(\S|\s+generatedMessage:)/ },
  mocha: { after: /^ {2}\d+ failing$/, begins: /^ {2}\d+\) /, ends: /^( {2}\d+\) |\s+at |-{4})/ },
  bun: { begins: /^\(fail\) /, ends: /^/, earlier: bunMessages },
  pytest: { begins: /^_+ \S.* _+$/, ends: /^(_+ [^_\s].* _+|=+ .* =+|-+ .* -+)$/, keeps: /^(>|E )|^\S+:\d+: \w+$/ },
  unittest: { begins: /^(FAIL|ERROR): \w+ \(/, ends: /^(={10}|Ran \d+ test)/ },
  go: { begins: /^\s*--- FAIL: /, ends: /^(FAIL|ok|PASS|=== |goroutine |\s*--- )/, earlier: goMessages },
  cargo: {
    begins: /^---- .* stdout ----$/,
    ends: /^(---- |failures:|stack backtrace:|note: )/,
    from: /panicked at|^Error: /,
  },
  maven: { begins: /<<< (FAILURE|ERROR)!$/, ends: /^(\[[A-Z]+\]|\s+at )/ },
};

/** Blank lines, rules, rows of a table, the source around a line, and frames and fields that are the runner's own. */
const NOISE =
  /^[\s=_⎯|^-]*$|^[^|]*(\|\s*[\d.%]+\s*){2,}\||^\s*\d+ ?\||\(node:|node_modules\/|^\s*(duration_ms|failureType|type):/;

/** A monorepo's tool puts the package's name before each line. */
const PACKAGE = /^[\w@][\w@/.-]*[: ]test(?::[\w-]+)*:(?: |$)/;

/** Bounds on the work, whatever the output. */
const [MOST_REPORTS, MOST_LINES, MOST_LINE_CHARACTERS] = [200, 300, 300];

function reportsOf({ begins, ends, after, keeps = /^/, from, earlier }: Runner, lines: string[]): string[][] {
  const first = after ? lines.findIndex((line) => after.test(line)) : -1;
  if (after && first < 0) return [];
  const starts = lines.flatMap((line, index) =>
    index > first && begins.test(line) && /\p{L}/u.test(line) ? index : [],
  );
  return starts.slice(0, MOST_REPORTS).map((start) => {
    const header = lines[start] ?? '';
    const before = earlier?.(header, lines.slice(Math.max(0, start - MOST_LINES), start)) ?? [];
    const later = takeWhile(lines.slice(start + 1, start + MOST_LINES), (line) => !ends.test(line));
    later.splice(0, from ? later.findIndex((line) => from.test(line)) : 0);
    const indent = /^\s*/.exec(header)?.[0] ?? '';
    return [header.replace(/^_+ (.*) _+$/, 'FAILED $1'), ...before, ...later.filter((line) => keeps.test(line))]
      .filter((line) => !NOISE.test(line))
      .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  });
}

/** The least room in which a report can name its test and its assertion. */
const LEAST_CHARACTERS = 400;
const [END_LINES, END_CHARACTERS] = [12, 300];
const CONCLUSION = /\d fail|\bfail\w*[ :=]+\d|^error: /i;

/** The failed tests with their assertions, and then the closing counts. Of any other output, the end. */
export function quoteFailure(output: string, limit: number): string {
  const lines = splitLines(output).map((line) => clip(line.replace(PACKAGE, '').trimEnd(), MOST_LINE_CHARACTERS));
  // A line that only repeats a name, or says that a suite holds failed tests, adds nothing.
  const found = Object.values(RUNNERS)
    .flatMap((runner) => reportsOf(runner, lines))
    .filter((report) => report.length > 1 && !report.some((line) => /\d subtests? failed/.test(line)));
  const reports = uniq(found.map((report) => report.join('\n')));
  if (!reports.length) return tail(output.trim(), limit);

  const last = lines.slice(-END_LINES).filter((line) => CONCLUSION.test(line));
  const end = tail(
    last.filter((line) => !reports.some((report) => report.includes(line.trim()))).join('\n'),
    END_CHARACTERS,
  );
  const room = limit - end.length - 50;
  const shown = reports.slice(0, Math.max(1, Math.floor(room / LEAST_CHARACTERS)));
  const more = reports.length - shown.length;
  return blocks(
    ...shown.map((report) => shortenQuote(report, Math.floor(room / shown.length) - 2)),
    more > 0 && `… and ${count(more, 'more failure')}`,
    end,
  );
}

/** A shorter form of a quote, whose start may name a test and whose end may hold an error. */
export function shortenQuote(quote: string, limit: number): string {
  if (quote.length <= limit) return quote;
  const start = Math.ceil(limit * 0.6);
  const [first, last] = [clip(quote, start), tail(quote, Math.max(2, limit - start - 1))];
  // A short piece of a line is only noise.
  return `${first.replace(/\n.{0,80}$/, '\n…')}\n${last.replace(/^.{0,80}\n/, '')}`;
}

/** A run's folder is not the Worker's, and its path would tell a PR's readers the user's home. */
export const withRelativePaths = (output: string, folder: string): string =>
  output.replaceAll(`file://${encodeURI(folder)}/`, '').replaceAll(`${folder}/`, '');
