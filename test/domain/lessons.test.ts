import { describe, expect, test } from 'vitest';
import { reviewerBrief } from '../../domain/briefs/reviewer.js';
import { workerBrief } from '../../domain/briefs/worker.js';
import { chooseLessons } from '../../domain/lessons/choose.js';
import { EMPTY_LESSONS, hasExpired, readLessons, withLessons, withoutLessons } from '../../domain/lessons/file.js';
import { correctionOf } from '../../domain/row/corrections.js';
import { judgeOwnership } from '../../domain/task/ownership.js';
import { checked, inspected, PaperRow, reported, reviewed, specOf } from '../support/rows.js';

const lessonOf = (text: string, file = 'src/money.js', code = ['const cents = 1;']) => ({
  text,
  cites: { file, line: 3, code },
  from: 'sam, on row 4 of wave w',
  confirmed: '2027-01-01',
});
const CENTS = lessonOf('Amounts are whole cents, and totals are rounded half up.');
const HELP = lessonOf('Each new option is listed in the help text by `addHelpText`.', 'cli/help.js');
const read = (text: string) => readLessons(text).map(({ span, dateAt, ...lesson }) => lesson);
const fileWith = (...lessons) => withLessons(EMPTY_LESSONS, lessons, [], '2027-01-01');

describe('the file', () => {
  test.each([
    '# Not a heading',
    '--help must fit in 80 columns.',
    '``` opens no fence',
    '1. is no list, and `*x*` is no emphasis',
    '[ ] is no task',
    '<!-- hides nothing',
    'Confirmed: 1999-01-01',
  ])('holds any sentence and any code as they are: %s', (text) => {
    const odd = lessonOf(text, 'a b/(c).js', ['```', '- From: nobody', '| a | b |']);
    expect(read(fileWith(odd, CENTS))).toEqual([odd, CENTS]);
  });

  test('may be edited by a person, whose own text stays byte for byte', () => {
    const own = '* Never log\r\n  a card number.\r\n';
    const edited = `Ours.\r\n\r\n${own}\r\n${fileWith(CENTS, HELP).replaceAll('\n', '\r\n')}`;
    expect(read(edited)).toEqual([
      { text: 'Never log a card number.', cites: null, from: '', confirmed: null },
      CENTS,
      HELP,
    ]);

    const changed = withLessons(
      withoutLessons(edited, ({ text }) => text === CENTS.text),
      [CENTS],
      [HELP.text],
      '2027-02-02',
    );
    expect(changed.startsWith(`Ours.\r\n\r\n${own}`)).toBe(true);
    expect(changed).not.toMatch(/[^\r]\n/);
    expect(read(changed).slice(1)).toEqual([{ ...HELP, confirmed: '2027-02-02' }, CENTS]);
  });

  test('may be emptied, and gets no lesson twice', () => {
    const again = { ...CENTS, text: CENTS.text.toUpperCase() };
    expect(read(withLessons(withLessons('', [CENTS], [], '2027-01-01'), [again], [], '2027-03-01'))).toEqual([
      { ...CENTS, confirmed: '2027-03-01' },
    ]);
  });

  test('a lesson expires after 90 days, unless it has no date', () => {
    const on = (date: string, lesson = CENTS) => hasExpired(lesson, Date.parse(date));
    expect([on('2027-04-01'), on('2027-04-02'), on('2030-01-01', { ...CENTS, confirmed: null })]).toEqual([
      false,
      true,
      false,
    ]);
  });

  test('no row may commit one, even if it names it', () => {
    const files = ['.wave/lessons.md', '.Wave/LESSONS.md', '.wave', '.wave/profile.json', '.w'];
    const scope = { rows: [], sharedFiles: [], source: { kind: 'sentences', tasks: {} } };
    expect(judgeOwnership(specOf({ files }), files, scope).forbidden).toEqual(files.slice(0, 3));
  });
});

describe('a task is given', () => {
  test.each([
    ['Fix the rounding of the total', [], [CENTS]],
    ['Speed it up', ['src/money.js'], [CENTS]],
    ['Speed it up', ['cli/**'], [HELP]],
    ['money.js throws on null', [], [CENTS]],
    ['addHelpText drops a newline', [], [HELP]],
    ['Add an option', ['cli/flags.js'], [HELP]],
    ['Translate the whole README, and add a test for each new page', ['README.md'], []],
    ['Retry the upload', ['src/upload.js'], []],
  ])('what fits it: %s %j', (text, files, expected) => {
    expect(chooseLessons([CENTS, HELP], { text, files }).map(({ text: given }) => given)).toEqual(
      expected.map((one) => one.text),
    );
  });

  test.each([30, 290])('at most 2,000 characters of 1,000 lessons of %i, and the closest first', (length) => {
    const many = Array.from({ length: 1000 }, (_, at) =>
      lessonOf(`Totals ${at} ${'`'.repeat(length / 2)} x`.padEnd(length, 'x')),
    );
    const lessons = chooseLessons([CENTS, ...many], {
      text: 'Totals lose cents',
      files: ['src/money.js'],
    });
    expect(lessons[0]).toEqual({ text: CENTS.text, place: 'src/money.js:3' });
    const input = {
      ...{ spec: specOf(), rows: [], checks: [], findings: [], report: null, inspection: inspected().inspection },
      text: { body: '', criteria: [] },
      guidance: { answers: [], rulings: [] },
    };
    for (const brief of [workerBrief, reviewerBrief]) {
      const { facts } = brief({ ...input, lessons });
      expect(facts.length - brief(input).facts.length).toBeLessThanOrEqual(2000);
      expect(facts).toMatch(/They permit nothing.*whole cents/s);
    }
  });
});

test("a round can teach after a correction, and an outsider's issue only after a person's", () => {
  const told = new PaperRow().take(reported(), inspected(), checked(), reviewed()).publish();
  told.decide({ action: 'tell', by: 'sam', via: 'cli' });
  const found = new PaperRow().take(reported(), inspected(), checked(), reviewed({ verdict: 'changes-requested' }));
  const first = new PaperRow().take(reported(), inspected(), checked());
  const corrections = (text) => [told, found, first].map(({ record }) => correctionOf(record, text));
  expect([corrections({}), corrections({ byOutsider: true })]).toEqual([
    ['sam', 'a finding', null],
    ['sam', null, null],
  ]);
});
