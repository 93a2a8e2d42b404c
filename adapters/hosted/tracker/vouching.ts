import { blocks } from '../../../domain/base/markdown.js';
import { clip, keyOf, listed, oneLine } from '../../../domain/base/text.js';
import { isWaves, marker } from '../../../domain/row/remarks.js';
import { explainsChange, isWritersOwn, type Vouching, vouch } from '../../../domain/series/watch/vouching.js';
import { inertMarkdown } from '../../../domain/views/documents/inert-markdown.js';
import { shortDigest } from '../../system/digest.js';
import { redactKnown } from '../../system/secrets/secrets.js';
import { SeenText } from './seen-text.js';
import type { TrackedIssue, Tracker } from './tracker.js';

/** The wanted labels that the issue has. */
export const labelsAmong = ({ labels }: TrackedIssue, wanted: readonly string[]): string[] =>
  wanted.filter((label) => labels.map(keyOf).includes(keyOf(label)));

export interface VouchingQuestion {
  root: string;
  /** The labels that ask for an agent. */
  labels: readonly string[];
  /** The issue is taken because of its label. Otherwise a person has chosen it, and a writer's own text needs no label. */
  byLabel: boolean;
}

export interface IssueJudgement extends Vouching {
  url: string;
  /** Whether someone without write access can change the issue. */
  isOpenToOutsiders: boolean;
  /** Whether such a person has, or may have, written any of it. */
  byOutsider: boolean;
  /** What would mend a refusal. */
  cure: string;
  /** The last body that was vouched for, where outsiders could have replaced it. */
  lastVouched?: string;
}

/** Whether someone with write access stands for the issue's text as it was just read. No issue reaches an agent without this check. */
export async function judgeIssue(
  tracker: Tracker,
  issue: TrackedIssue,
  asking: VouchingQuestion,
): Promise<IssueJudgement> {
  // Read after the text, so that it shows every edit which the text holds.
  const provenance = await tracker.provenance(issue);
  const seen = provenance.isOpenToOutsiders ? new SeenText(asking.root, tracker, issue) : null;
  const { since = issue.updatedAt, vouched } = (await seen?.note()) ?? {};
  const present = labelsAmong(issue, asking.labels);
  const labelling = vouch(provenance, present, since);
  const isUnexplained = vouched && vouched.body !== issue.body && !explainsChange(provenance, vouched.at);
  const refusal =
    (!asking.byLabel && isWritersOwn(provenance) ? null : labelling.refusal) ??
    (isUnexplained ? 'it has changed, and the tracker does not show by whom' : null);
  if (!refusal) await seen?.noteVouched();
  const act = present.length
    ? `, remove the label ${listed(present)}, and add it again`
    : ` and label it ${listed([...asking.labels], 'or')}`;
  const cure = [`Someone with write access can read it${act}.`, provenance.doubt ?? []].flat().join(' ');
  return {
    at: labelling.at,
    refusal,
    url: provenance.url,
    isOpenToOutsiders: seen !== null,
    byOutsider: !isWritersOwn(provenance),
    cure,
    lastVouched: vouched?.body,
  };
}

/** Comments on the issue, once for each text and `occasion`. */
export async function sayOnce(tracker: Tracker, issue: TrackedIssue, text: string, occasion: number): Promise<void> {
  const said = clip(oneLine(redactKnown(text)), 1500);
  const name = `declined-${shortDigest([said, occasion])}`;
  const comments = await tracker.comments(issue);
  if (!comments.some(({ body }) => isWaves(body) && body.includes(name)))
    await tracker.conversations.say(issue.id, blocks(marker(name), inertMarkdown(said)));
}
