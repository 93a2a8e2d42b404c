import { describeFinding } from '../../../domain/agents/results.js';
import { rowName } from '../../../domain/base/ids.js';
import { blocks } from '../../../domain/base/markdown.js';
import { clip, count, oneLine } from '../../../domain/base/text.js';
import { describeDenials } from '../../../domain/config/sandbox/denials.js';
import { describeLesson } from '../../../domain/lessons/choose.js';
import { describeRuling } from '../../../domain/views/documents/pull-request.js';
import { describeWord, moneyIfAny } from '../../../domain/views/wording.js';
import type { ShownRow } from '../../read/row.js';
import { aligned, hints, indented } from './columns.js';

const GRADES = { met: 'met', partial: 'partly met', 'not-met': 'NOT MET', deferred: 'put off' };
const VERDICTS = {
  approve: 'approved it',
  'changes-requested': 'wants changes',
  'questions-blocking': 'has a question',
};

const part = (title: string, lines: readonly (string | false | null)[]): string | false => {
  const text = lines.filter(Boolean).join('\n');
  return text !== '' && `${title}\n${indented(text)}`;
};

export function renderStory(story: ShownRow): string {
  const { wave, id, question, verdict, changed, changedCount, rounds, worktree } = story;
  const state = question ? 'needs you' : story.standing.words;
  const checks = story.checks.map(({ command, result, excerpt, log }) =>
    // The row's question may have quoted the excerpt already.
    result === 'passed'
      ? `passed  ${command}`
      : `${result}  ${command}\n${indented(`${question?.text.includes(excerpt) ? '' : `${excerpt}\n`}Whole output: ${log}`)}`,
  );
  const followUps = story.followUps.map(
    ({ ref, title, disposition }) =>
      `${title} (${disposition === 'open' ? `to file it: wave dispose ${wave} ${ref} filed` : disposition})`,
  );
  return blocks(
    `${rowName(id)} ${oneLine(story.title)}: ${[state, moneyIfAny(story)].filter(Boolean).join(' · ')}`,
    question?.text,
    part('The Worker says', [story.summary]),
    part(`Changed: ${count(changedCount, 'file')}`, [
      ...changed,
      changedCount > changed.length && `and ${changedCount - changed.length} more`,
    ]),
    part('Checks', [...checks, ...story.proof]),
    part(
      'Pictures',
      story.pictures.map(({ name, maker, path }) => `${name}: ${path ?? 'not on this machine'}\n${indented(maker)}`),
    ),
    verdict &&
      part(`The Reviewer ${VERDICTS[verdict.verdict]}`, [
        verdict.summary,
        ...story.criteria.map(
          ({ number, text, met, evidence }) => `${number}. ${oneLine(text)}: ${GRADES[met]}. ${oneLine(evidence)}`,
        ),
        ...story.findings.map(
          (finding) => `${finding.severity === 'blocking' ? 'Must change' : 'Advice'}: ${describeFinding(finding)}`,
        ),
      ]),
    rounds.length > 1 &&
      part(
        'Rounds',
        rounds.flatMap(({ number, why, summary }) => [
          ...why.map((text) => `   Sent back: ${clip(oneLine(text), 300)}`),
          `${number}. ${clip(oneLine(summary ?? 'No report.'), 200)}`,
        ]),
      ),
    !question?.text.includes('The sandbox blocked') && describeDenials(story.blocked),
    part(
      'To settle before the wave closes',
      story.disclosures.map(({ ref, text }) => `${text} (wave dispose ${wave} ${ref} resolved-in-slice)`),
    ),
    part('Lessons that it was given', story.lessons.map(describeLesson)),
    part('Lessons that it taught', story.learnt),
    part('Notes', story.notes),
    part('For later', followUps),
    part('Asked of it', story.words.map(describeWord)),
    part('Decided', story.rulings.map(describeRuling)),
    aligned(
      Object.entries({ PR: story.pr, Branch: story.branch, Worktree: worktree }).flatMap(([label, value]) =>
        value ? [[label, value]] : [],
      ),
    ).join('\n'),
    hints(story.next),
  );
}
