import { describeOptionalSteps } from '../../agents/optional-steps/steps.js';
import { describeFinding } from '../../agents/results.js';
import { defused } from '../../base/defuse.js';
import { rowName } from '../../base/ids.js';
import { blocks, bullets, fence, inline, section } from '../../base/markdown.js';
import { count, listed, oneLine } from '../../base/text.js';
import type { Review } from '../../row/ledger.js';
import { marker } from '../../row/remarks.js';
import { clipMarkdown, inertMarkdown, splitAtFences, splitMarkdown } from './inert-markdown.js';
import type { PullRequestFacts, PullRequestText } from './pull-request.js';
import { NO_CHECK } from './sidecars.js';

// A PR's body has two parts that Wave owns, each between markers that hold a digest of what Wave wrote there.
// Whatever a person writes, inside them or outside, is kept.

export interface BodyContext {
  /** The unlanded rows that this one is built on, and how to see its own change alone. */
  landFirst: string[];
  ownChange: string;
  /** For a wave file: what its agents did. */
  carried: string | false;
  closePhrase: string | null;
  /** Whether Wave reads `/wave` comments on this PR. */
  replies: boolean;
  awaitsApproval: boolean;
  /** Whether the forge renders `<details>`. */
  folds: boolean;
  limit: number;
  /** By file, the address of each picture that is attached to the PR. */
  attached?: ReadonlyMap<string, string>;
}

const DESCRIPTION_WORDS = 110;
const SHOWN_POINTS = 2;
const LEAD_CHARACTERS = 130;

/** Makes text safe as one line of a list or quote, where it must not become a heading or a rule. */
export const item = (text: string): string =>
  inertMarkdown(oneLine(text)).replace(/^((?:(?:[-+*]|\d+[.)]) )*)(#|[-=][-= ]*$)/, '$1\\$2');
/** Like `item`, but a fence stays a fence. */
const withFences = (text: string): string =>
  splitAtFences(text)
    .map((part) => ('code' in part ? fence(part.code) : item(part.prose)))
    .join('\n');

const items = (texts: readonly string[]): string => bullets(texts.map(withFences));

/** The start of a point, on one line. */
function leadOf(text: string): string {
  const [first, ...rest] = splitAtFences(text);
  const prose = first && 'prose' in first ? oneLine(first.prose) : '';
  return clipMarkdown(`${prose}${rest.length || !prose ? ' …' : ''}`, LEAD_CHARACTERS);
}

function picturesOf({ pictures = [] }: PullRequestFacts, { attached }: BodyContext): string {
  if (!pictures.length) return '';
  const shown = pictures.flatMap(({ file, name, maker }) => {
    const address = attached?.get(file);
    return address ? [item(`${maker}: ${inline(name)}`), `![](<${address}>)`] : [];
  });
  return shown.length ? blocks(...shown) : `\`wave open\` shows ${count(pictures.length, 'picture')} of this change.`;
}

function fold({ folds }: BodyContext, title: string, content: string): string {
  if (!content) return '';
  return folds ? blocks(`<details><summary>${title}</summary>`, content, '</details>') : blocks(`## ${title}`, content);
}

function verdictLine({ verdict, checks, head }: Review): string {
  const met = verdict.criteria.filter((grade) => grade.met === 'met').length;
  const ran = checks.length ? `${count(checks.length, 'check')} passed` : 'no check ran';
  return `**${verdict.verdict === 'approve' ? 'Approved' : 'Reviewed'}** by a second agent at ${head?.slice(0, 10)}: ${met} of ${count(verdict.criteria.length, 'criterion', 'criteria')} met, ${ran}.`;
}

function evidence(review: Review, rulings: string[]): string {
  const { verdict, criteria, checks } = review;
  return blocks(
    inertMarkdown(verdict.summary),
    items(
      verdict.criteria.map(({ number, met, evidence: seen }) => {
        const text = criteria[number - 1] ?? String(number);
        return `**${met}**: ${text}${text.includes('\n') ? '\n\n' : '. '}${seen}`;
      }),
    ),
    checks.length ? fence(checks.map(({ command, result }) => `${result}: ${oneLine(command)}`).join('\n')) : NO_CHECK,
    ...Object.values(describeOptionalSteps(review)).map(item),
    verdict.findings.length > 0 && blocks('Advice:', items(verdict.findings.map(describeFinding))),
    rulings.length > 0 && blocks('Decided:', items(rulings)),
  );
}

function parts(row: PullRequestFacts, context: BodyContext): { description: string; facts: string } {
  const { review, attention, rulings } = row;
  const { landFirst, ownChange, replies, awaitsApproval, limit } = context;
  const within = (text: string, share: number): string =>
    text.length > limit * share ? inertMarkdown(clipMarkdown(text, limit * share)) : text;
  const [first, rest] = splitMarkdown(inertMarkdown(clipMarkdown(row.description, limit / 5)), DESCRIPTION_WORDS);
  const shown = attention.slice(0, SHOWN_POINTS).map(leadOf);
  const isAllShown = attention.every((text, index) => oneLine(text) === shown[index]);
  const invitation = `Reply \`/wave\` and your words for a change, or \`/wave ${awaitsApproval ? 'approve' : 'land'}\`.`;
  return {
    description: blocks(
      landFirst.length > 0 &&
        `**Land ${listed(landFirst.map(rowName))} first.** This is built on that. Its own change: ${ownChange}`,
      first,
    ),
    facts: blocks(
      review && verdictLine(review),
      awaitsApproval && 'It changes the public API, so it waits for a person to approve it.',
      shown.length > 0 && blocks('**Look at:**', items(shown)),
      picturesOf(row, context),
      replies && invitation,
      fold(context, 'More about the change', blocks(rest, context.carried && within(defused(context.carried), 0.2))),
      !isAllShown && fold(context, 'All that needs a look', within(items(attention), 0.15)),
      review && fold(context, 'Reviewer verdict', within(evidence(review, rulings), 0.2)),
      context.closePhrase,
    ),
  };
}

/** An FNV-1a hash that ignores white space, since a forge may change line endings and trailing space. */
function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (const character of text.replace(/\s+/g, ' ').trim())
    hash = Math.imul(hash ^ (character.codePointAt(0) ?? 0), 0x01000193);
  return (hash >>> 0).toString(36);
}

const marked = (name: string, text: string, title: string): string =>
  blocks(marker(`${name} ${digest(text)} ${digest(title)}`), text, marker(`end-${name}`));

const sectionOf = (name: string): RegExp =>
  new RegExp(`^\\[//\\]: # \\(wave:${name} (\\w+) (\\w+)\\)([\\s\\S]*?)^\\[//\\]: # \\(wave:end-${name}\\)`, 'm');

/** `current` is what the PR has now, if it exists. */
export function pullRequestText(
  row: PullRequestFacts,
  context: BodyContext,
  current?: PullRequestText,
): PullRequestText {
  const { title } = row;
  const { description, facts } = parts(row, context);
  const ownFacts = marked('facts', facts, title);
  // Release 0.1.0 wrote no markers, and replaced the whole body.
  if (!current?.body.trim() || (!current.body.includes('(wave:') && current.body.includes('## Reviewer verdict')))
    return { title, body: blocks(marked('description', description, title), ownFacts) };

  const [, told, , toldText = ''] = sectionOf('description').exec(current.body) ?? [];
  const [, stated, titled, statedText = ''] = sectionOf('facts').exec(current.body) ?? [];
  const isTheirs = told !== digest(toldText);
  const later =
    isTheirs && told !== digest(description) && fold(context, "The Worker's latest description", description);
  const renewed = later ? marked('facts', blocks(later, facts), title) : ownFacts;
  const described = isTheirs
    ? current.body
    : current.body.replace(sectionOf('description'), () => marked('description', description, title));
  const body = stated
    ? described.replace(sectionOf('facts'), () => blocks(stated !== digest(statedText) && statedText.trim(), renewed))
    : blocks(described, renewed);
  const shownTitle = current.title.replace(/^((WIP:|\[WIP\])\s*)+/i, '');
  return { title: titled && titled !== digest(shownTitle) ? shownTitle : title, body };
}

/** Wave's one comment after a revision. */
export function revisionComment(
  { answers, told = [], round }: PullRequestFacts,
  head: string,
): { name: string; body: string } | null {
  if (!answers.length) return null;
  const name = marker(['revision', round, ...told.map(({ id }) => id)].join(' '));
  const lines = answers.map(({ point, text }) => `> ${item(point)}\n\n${inertMarkdown(clipMarkdown(text, 1500))}`);
  const done = told.map(({ point }) => `> ${item(point)}\n\nDone.`);
  return { name, body: blocks(name, `Revised, at ${head.slice(0, 10)}:`, ...lines, ...done) };
}

/** A row's facts with nothing folded, for a row whose work another row's PR carries. */
export const unfoldedFacts = ({ description, review, rulings, attention }: PullRequestFacts): string =>
  blocks(
    inertMarkdown(description),
    review && section('Reviewer verdict', evidence(review, rulings)),
    section('Disclosures', items(attention)),
  );
