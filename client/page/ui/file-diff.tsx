import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { type ChangeData, getChangeKey, type HunkData, parseDiff } from 'react-diff-view';
import type { Comment, Draft } from '../drafts.js';
import { spelledName } from '../hidden-characters.js';
import type { ChangedFile, Changes } from '../model.js';
import { Block, lineOf } from './diff-block.js';
import { isSubmitKey } from './events.js';
import { type DiffFinding, PlacedFinding } from './finding.js';
import { Button, Icon, Paragraph, Refusal } from './parts.js';
import { isLive, useFetched } from './requests.js';

const BLOCK_LINES = 60;
const QUOTED_CHARACTERS = 160;
const HEADER = 'diff --git a/f b/f\n--- a/f\n+++ b/f\n';

export function Path({ path }: { path: string }): VNode {
  const cut = path.lastIndexOf('/') + 1;
  return (
    <span class="path">
      <span class="quiet">{spelledName(path.slice(0, cut))}</span>
      {spelledName(path.slice(cut))}
    </span>
  );
}

export const Stat = ({ added, removed }: Pick<ChangedFile, 'added' | 'removed'>): VNode => (
  <span class="stat">
    {added > 0 && <span class="good">+{added.toLocaleString('en')}</span>}
    {removed > 0 && <span class="bad">−{removed.toLocaleString('en')}</span>}
  </span>
);

/** Hunks cut to a size that is quick to colour and draw. Only the first piece of each keeps the heading. */
function blocksOf(hunks: string, split: boolean): HunkData[] {
  const pairing = split ? ({ nearbySequences: 'zip' } as const) : {};
  return (hunks ? (parseDiff(HEADER + hunks, pairing)[0]?.hunks ?? []) : []).flatMap((hunk) =>
    Array.from({ length: Math.ceil(hunk.changes.length / BLOCK_LINES) }, (_, index) => ({
      ...hunk,
      content: index === 0 && hunk.newStart > 1 ? hunk.content : '',
      changes: hunk.changes.slice(index * BLOCK_LINES, (index + 1) * BLOCK_LINES),
    })),
  );
}

/** Finds a line in the blocks. A removed line is asked for by its negative number. */
function placeOf(blocks: HunkData[], line: number): { block: number; change: ChangeData } | null {
  for (const [block, { changes }] of blocks.entries()) {
    const change = changes.find((other) => (other.type === 'delete' ? -1 : 1) * lineOf(other) === line);
    if (change) return { block, change };
  }
  return null;
}

function CommentBox({ comment, change }: { comment: Comment; change: (text: string | null) => void }): VNode {
  const finish = (event: KeyboardEvent): void => {
    if (isSubmitKey(event)) document.getElementById('tell')?.focus();
    if (event.key === 'Escape' && !comment.text.trim()) change(null);
  };
  return (
    <div class="line-comment">
      <textarea
        rows={2}
        aria-label={`Comment on line ${comment.line} of ${comment.path}`}
        placeholder="What should change here?"
        value={comment.text}
        onInput={(event) => change(event.currentTarget.value)}
        onKeyDown={finish}
      />
      <p class="quiet">
        It is sent with your other comments, as one message.{' '}
        <Button kind="link" onClick={() => change(null)}>
          Remove
        </Button>
      </p>
    </div>
  );
}

interface Props {
  file: ChangedFile;
  index: number;
  /** The address of the diff that this file is part of. */
  source: string;
  head: string;
  findings: DiffFinding[];
  /** Whether the findings' line numbers belong to this commit. */
  linesHold: boolean;
  split: boolean;
  eager: boolean;
  draft: Draft;
  setDraft: ((draft: Draft) => void) | null;
}

export function FileDiff(props: Props): VNode {
  const { file, index, source, head, findings, linesHold, split, eager, draft, setDraft } = props;
  const { path, oldPath, kind } = file;
  const [isOpen, setOpen] = useState(true);
  const isSought = findings.some(({ onFound }) => onFound);
  useEffect(() => void (isSought && setOpen(true)), [isSought]);
  const [wantsWhole, setWhole] = useState(false);
  const names = new URLSearchParams([...new Set([oldPath, path])].map((name) => ['whole', name]));
  const whole = useFetched<Changes>(wantsWhole ? `${source}&${names}` : null);
  const hunks = whole.value?.files[0]?.hunks || file.hunks;
  const blocks = useMemo(() => blocksOf(hunks, split), [hunks, split]);

  const widgets: Record<number, Record<string, VNode[]>> = {};
  /** Returns false if the line is not in view. */
  const attach = (line: number, widget: VNode, code = ''): boolean => {
    const place = placeOf(blocks, line);
    // The code must match too: in the changes since a round, a removed line's number belongs to another line.
    if (!place?.change.content.startsWith(code)) return false;
    const [own, key] = [widgets[place.block] ?? {}, getChangeKey(place.change)];
    widgets[place.block] = { ...own, [key]: [...(own[key] ?? []), widget] };
    return true;
  };
  const unplaced = findings.flatMap((placed) => {
    const widget = <PlacedFinding key={placed.number} {...placed} />;
    return linesHold && placed.finding.line && attach(placed.finding.line, widget) ? [] : widget;
  });
  const comments = draft.comments.filter((comment) => comment.path === path && comment.head === head);
  for (const comment of setDraft ? comments : []) {
    const change = (text: string | null): void =>
      setDraft?.({
        ...draft,
        comments: draft.comments.flatMap((other) =>
          other !== comment ? other : text === null ? [] : { ...other, text },
        ),
      });
    attach(
      comment.removed ? -comment.line : comment.line,
      <CommentBox key="comment" comment={comment} change={change} />,
      comment.code,
    );
  }
  const begin = (change: ChangeData): void => {
    const [line, removed] = [lineOf(change), change.type === 'delete'];
    const code = change.content.slice(0, QUOTED_CHARACTERS);
    if (comments.some((other) => other.line === line && other.removed === removed && other.code === code)) return;
    setDraft?.({ ...draft, comments: [...draft.comments, { path, line, removed, head, code, text: '' }] });
  };

  return (
    <article class="card file" id={`file-${index}`} aria-label={path}>
      <div class="file-head">
        <button type="button" class="fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name="down" />
          <Path path={path} />
        </button>
        {kind !== 'changed' && (
          <span class="quiet kind">
            {kind === 'renamed' ? `was ${spelledName(oldPath)}` : kind === 'added' ? 'new' : kind}
          </span>
        )}
        <Stat {...file} />
        {isLive && file.hunks && (kind === 'changed' || kind === 'renamed') && (
          <Button kind="link" onClick={() => setWhole(!wantsWhole)}>
            {wantsWhole ? 'Changes only' : 'Whole file'}
          </Button>
        )}
      </div>
      {isOpen && (
        <div class="file-body">
          <Refusal text={whole.error} />
          {(file.remark || !file.hunks) && (
            <Paragraph
              class="remark quiet"
              text={file.remark || (kind === 'renamed' ? 'Its content is the same.' : 'It is empty.')}
            />
          )}
          {unplaced}
          {blocks.map((hunk, block) => (
            <Block
              key={`${hunks.length}/${block}`}
              hunk={hunk}
              path={path}
              split={split && kind !== 'added' && kind !== 'deleted'}
              eager={(eager && hunks === file.hunks) || index + block === 0}
              widgets={widgets[block]}
              onComment={setDraft && begin}
            />
          ))}
        </div>
      )}
    </article>
  );
}
