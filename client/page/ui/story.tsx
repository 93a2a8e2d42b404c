// What `wave show` prints, beside the diff.

import type { VNode } from 'preact';
import { count } from '../../../domain/base/text.js';
import { describeReceipt } from '../../../domain/row/words.js';
import type { RowPage, Tone } from '../model.js';
import { Disclosures, FollowUps } from './disclosures.js';
import { ListedFinding } from './finding.js';
import {
  Copyable,
  FoldedText,
  type IconName,
  InlineText,
  Output,
  Paragraph,
  Pill,
  Section,
  StatusIcon,
  shortHash,
} from './parts.js';

const VERDICTS: Record<string, [string, Tone]> = {
  approve: ['Approved', 'good'],
  'changes-requested': ['Wants changes', 'bad'],
  'questions-blocking': ['Has a question', 'person'],
};
const GRADES: Record<string, { icon: IconName; tone: Tone; label: string }> = {
  met: { icon: 'check', tone: 'good', label: 'Met' },
  partial: { icon: 'alert', tone: 'person', label: 'Partly met' },
  'not-met': { icon: 'cross', tone: 'bad', label: 'Not met' },
  deferred: { icon: 'dash', tone: 'quiet', label: 'Deferred' },
  passed: { icon: 'check', tone: 'good', label: 'Passed' },
  flaky: { icon: 'alert', tone: 'person', label: 'Failed once, then passed' },
  failed: { icon: 'cross', tone: 'bad', label: 'Failed' },
};
const DECIDED: Record<string, string> = {
  approve: 'approved',
  release: 'started it',
  tell: 'said',
  answer: 'answered',
  revise: 'asked for changes',
  retry: 'tried again',
  rule: 'overruled the Reviewer',
  're-review': 'asked for another review',
  park: 'parked it',
  abandon: 'abandoned it',
  take: 'took it over',
};

const Grade = ({ of }: { of: string }): VNode => <StatusIcon {...(GRADES[of] ?? { icon: 'dash', tone: 'quiet' })} />;

function Verdict({ of }: { of: string | null }): VNode | null {
  const [words, tone] = VERDICTS[of ?? ''] ?? [];
  return tone ? <Pill tone={tone}>{words}</Pill> : null;
}

const Remarks = ({ title, texts }: { title: string; texts: string[] }): VNode | null =>
  texts.length > 0 ? (
    <Section title={title}>
      <ul class="remarks stack">
        {texts.map((text) => (
          <li key={text}>
            <InlineText text={text} />
          </li>
        ))}
      </ul>
    </Section>
  ) : null;

const checkName = (command: string): string => (command === ':' ? 'Set-up' : command);

/** A check's output needs the wide column, so failed checks stand above the diff. */
export const FailedChecks = ({ checks }: RowPage): VNode => (
  <>
    {checks
      .filter(({ result }) => result !== 'passed')
      .map(({ command, result, excerpt, log }) => (
        <div key={command} class="card failure stack">
          <h2>
            <Grade of={result} /> <code>{checkName(command)}</code>
          </h2>
          <Output text={excerpt} />
          {log && <Copyable text={log} />}
        </div>
      ))}
  </>
);

const Checks = ({ checks, proof }: RowPage): VNode | null =>
  checks.length + proof.length > 0 ? (
    <Section title="Checks">
      <ul class="graded stack">
        {checks.map(({ command, result }) => (
          <li key={command}>
            <Grade of={result} />
            <div class="stack">
              <code>{checkName(command)}</code>
            </div>
          </li>
        ))}
      </ul>
      {proof.map((text) => (
        <FoldedText key={text} text={text} />
      ))}
    </Section>
  ) : null;

export function Evidence({ row, seek }: { row: RowPage; seek: (finding: number) => void }): VNode {
  const { verdict } = row;
  return (
    <>
      {row.summary && (
        <Section title="What the Worker did">
          <Paragraph text={row.summary} />
        </Section>
      )}
      {verdict && (
        <Section title="Review" aside={<Verdict of={verdict.verdict} />}>
          {row.reviewedHead && row.reviewedHead !== row.head && (
            <p class="notice">It is of an earlier commit, {shortHash(row.reviewedHead)}.</p>
          )}
          <Paragraph text={verdict.summary} />
          <ul class="graded stack">
            {row.criteria.map(({ number, met, text, evidence }) => (
              <li key={number}>
                <Grade of={met} />
                <div class="stack">
                  <InlineText text={text} />
                  <Paragraph class="quiet" text={evidence} />
                </div>
              </li>
            ))}
          </ul>
          {row.findings.map((finding, index) => (
            <ListedFinding key={index} finding={finding} seek={() => seek(index)} />
          ))}
        </Section>
      )}
      <Checks {...row} />
      <Remarks title="Blocked by the sandbox" texts={row.blocked.map(({ what, allow }) => `${what}\n${allow}`)} />
    </>
  );
}

function Rounds({ rounds, words, returnedTo, summary: shown, ...row }: RowPage): VNode | null {
  // A ruling that is also a request is listed once, with its receipt.
  const rulings = row.rulings.filter(({ at, text }) => !words.some((word) => word.at === at && word.text === text));
  const before = rulings.filter(({ iteration }) => !rounds.some(({ number }) => number === iteration));
  const decided = (some: RowPage['rulings']): VNode[] =>
    some.map(({ at, by, action, text }) => (
      <p key={at}>
        <b>{by ?? 'Someone'}</b> {DECIDED[action] ?? action}
        {text && (
          <>
            : <InlineText text={text} />
          </>
        )}
      </p>
    ));
  if (rounds.length < 2 && !rulings.length) return null;
  return (
    <Section title="History" aside={rounds.length > 0 && <span class="quiet">{count(rounds.length, 'round')}</span>}>
      <ol class="rounds">
        {before.length > 0 && <li class="stack">{decided(before)}</li>}
        {rounds.map(({ number, summary, verdict }) => (
          <li key={number} class="stack">
            <p>
              <b>Round {number}</b> <Verdict of={verdict} />
              {returnedTo !== null && number > returnedTo && <Pill tone="quiet">Undone</Pill>}
            </p>
            {summary && (number < rounds.length || summary !== shown) && <Paragraph class="quiet" text={summary} />}
            {decided(rulings.filter(({ iteration }) => iteration === number))}
            {rounds[number]?.why.map((reason, index) => (
              <FoldedText key={reason} text={index ? reason : `Sent back: ${reason}`} />
            ))}
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function History({ row }: { row: RowPage }): VNode {
  const { pr, branch, head, worktree, line, next } = row;
  const facts = {
    'Pull request':
      pr &&
      (/^https?:\/\//.test(pr) ? (
        <a href={pr} target="_blank" rel="noreferrer">
          {pr}
        </a>
      ) : (
        <Copyable text={pr} />
      )),
    Branch: branch && <Copyable text={branch} />,
    Commit: head && <code>{shortHash(head)}</code>,
    Worktree: worktree && <Copyable text={worktree} />,
    Cost: line.cost,
    Terminal: next.length > 0 && next.map((command) => <Copyable key={command} text={command} />),
  };
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <div class="later stack">
      <Disclosures {...row} />
      <FollowUps {...row} />
      <Remarks title="Notes" texts={row.notes} />
      <Remarks title="Lessons that it was given" texts={row.lessons.map(({ text }) => text)} />
      <Remarks title="Lessons that it taught" texts={row.learnt} />
      <Rounds {...row} />
      {known.length > 0 && (
        <Section title="Details">
          <dl class="facts stack">
            {known.map(([name, value]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        </Section>
      )}
    </div>
  );
}

const RECEIPTS = {
  done: { icon: 'check', tone: 'good' },
  waiting: { icon: 'clock', tone: 'busy' },
  refused: { icon: 'cross', tone: 'bad' },
} as const;

/** Each thing that a person asked of the row, with what became of it. */
export const Requests = ({ words }: RowPage): VNode | null =>
  words.length > 0 ? (
    <Section title="What was asked of it">
      <ul class="graded stack asked">
        {words.map(({ id, by, via, text, receipt }) => (
          <li key={id}>
            <StatusIcon {...RECEIPTS[receipt.is]} />
            <div class="stack">
              <FoldedText text={text} />
              <p class="quiet">
                {by && <InlineText text={`From ${by}${via === 'forge' ? ', on the forge' : ''}: `} />}
                <span class={RECEIPTS[receipt.is].tone}>
                  <InlineText text={describeReceipt(receipt)} />
                </span>
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  ) : null;
