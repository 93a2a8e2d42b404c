import type { VNode } from 'preact';
import { memo } from 'preact/compat';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count } from '../../../domain/base/text.js';
import { address } from '../address.js';
import type { Draft } from '../drafts.js';
import type { RowLine, RowPage } from '../model.js';
import { Asked } from './asked.js';
import { ChangesView } from './changes.js';
import { Decision } from './decision.js';
import { useDraft, written } from './draft.js';
import { useKeys } from './keys.js';
import { lastRead } from './land.js';
import { Button, Icon, inOrder, nameOf, Pill, Refusal } from './parts.js';
import { linkTo } from './route.js';
import { isLive, useLoaded } from './source.js';
import { Evidence, FailedChecks, History } from './story.js';
import { Transcript } from './transcript.js';

/** The rows as they were listed when the person began to go through them. A decision moves its row in the list, but not here. */
let tour: string[] = [];
addEventListener('hashchange', () => {
  if (location.hash.split('/').length < 3) tour = [];
});

/**
 * The row as the person first saw it at rest. Its diff stays on the screen, and a decision names its stop and commit,
 * so that nobody approves what was swapped under their eyes.
 */
function useSeen(row: RowPage): { seen: RowPage | null; isStale: boolean; catchUp: () => void } {
  const seen = useRef<RowPage | null>(null);
  const [, redraw] = useState({});
  const rests = row.line.group === 'needs-you' || row.clearance !== null;
  // One that had its yes offered no other, so what stops its landing is shown at once.
  const hadYes = ({ landing }: RowPage): boolean => landing?.is === 'clear' || landing?.is === 'waiting';
  const hasMoved = (old: RowPage): boolean =>
    old.head !== row.head || (row.question !== null && old.question?.stopId !== row.question.stopId && !hadYes(old));
  const isStale = seen.current !== null && row.line.group !== 'done' && hasMoved(seen.current);
  if (rests && !isStale) seen.current = row;
  const catchUp = (): void => {
    seen.current = null;
    redraw({});
  };
  return { seen: seen.current, isStale, catchUp };
}

function Step({ to, label, icon }: { to: string | undefined; label: string; icon: 'up' | 'down' }): VNode {
  return (
    <button
      type="button"
      class="button square"
      aria-label={label}
      title={label}
      disabled={!to}
      onClick={() => to && location.assign(to)}
    >
      <Icon name={icon} />
    </button>
  );
}

// The list changes more often than the row, and a long diff is slow to draw again.
const Body = memo(({ row }: { row: RowPage }): VNode => {
  const drafting = useDraft(row.wave, row.id, row.draft);
  const { draft, setDraft } = drafting;
  const { seen, isStale, catchUp } = useSeen(row);
  const [chosen, setTab] = useState<'changes' | 'transcript' | null>(null);
  const hasLogs = isLive && row.hasRuns;
  const tab =
    chosen ?? (hasLogs && ((row.line.group === 'running' && !row.clearance) || !row.range) ? 'transcript' : 'changes');
  const shown = isStale && seen ? seen : row;
  lastRead.set(`${row.wave}/${row.id}`, shown.head);
  // A refusal was of what the person saw before, and goes with it.
  const [looks, setLooks] = useState(0);
  const showLatest = (): void => {
    catchUp();
    setLooks(looks + 1);
  };
  const [sought, setSought] = useState<number | null>(null);
  const seek = (finding: number): void => {
    setTab('changes');
    setSought(finding);
  };
  const comments = written(draft).length;
  const toBox = (): void => document.getElementById('tell')?.focus();
  useKeys({ t: toBox });
  const tabs = hasLogs && (
    <div class="tabs">
      {(['changes', 'transcript'] as const).map((name) => (
        <button key={name} type="button" aria-pressed={tab === name} onClick={() => setTab(name)}>
          {name === 'changes' ? 'Changes' : 'Transcript'}
        </button>
      ))}
    </div>
  );
  const write = (next: Draft): void => {
    // A row that starts to run must not take the diff away from someone who is writing on it.
    setTab(tab);
    setDraft(next);
  };
  return (
    <div class="row-body">
      <div class="story">
        <Decision
          key={looks}
          row={shown}
          latest={isStale ? row : null}
          onDone={catchUp}
          {...{ drafting, showLatest }}
        />
        <Asked {...row} />
        <Evidence row={shown} seek={seek} />
        <History row={row} />
      </div>
      <section class="work" aria-label={tab === 'changes' ? 'Changes' : 'Transcript'}>
        <FailedChecks {...shown} />
        {tab === 'changes' ? (
          <ChangesView
            key={shown.range?.to}
            row={shown}
            tabs={tabs}
            draft={draft}
            setDraft={isLive && row.possible.includes('tell') ? write : null}
            sought={sought}
            onFound={() => setSought(null)}
          />
        ) : (
          <Transcript row={row} tabs={tabs} />
        )}
      </section>
      {comments > 0 && (
        <div class="to-send">
          <Button kind="primary" onClick={toBox}>
            Finish {count(comments, 'comment')}
          </Button>
        </div>
      )}
    </div>
  );
});

interface Props {
  wave: string;
  id: string;
  rows: RowLine[];
  /** What the page says already. */
  knownError: string | undefined;
}

export function Row({ wave, id, rows, knownError }: Props): VNode {
  const { value: row, error } = useLoaded<RowPage>(address.row(wave, id), 500);
  const here = linkTo(wave, id);
  if (!tour.includes(here)) tour = inOrder(rows).map((line) => linkTo(line.wave, line.id));
  const at = tour.indexOf(here);
  const go = (to: string | undefined) => (): void => void (to && location.assign(to));
  useKeys({ j: go(tour[at + 1]), k: go(tour[at - 1]), u: go(linkTo()) });
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus({ preventScroll: true }), []);
  const line = row?.line ?? rows.find((other) => other.wave === wave && other.id === id);
  return (
    <div class="row">
      <div class="row-head">
        <a class="button square" href={linkTo()} aria-label="All rows" title="All rows">
          <Icon name="back" />
        </a>
        <h1 ref={heading} tabIndex={-1}>
          <span class="id">{nameOf(id)}</span> {line?.title} {line && <Pill tone={line.tone}>{line.label}</Pill>}
        </h1>
        {at >= 0 && (
          <div class="steps">
            <span class="quiet">
              {at + 1} of {tour.length}
            </span>
            <Step to={tour[at - 1]} label="Previous row" icon="up" />
            <Step to={tour[at + 1]} label="Next row" icon="down" />
          </div>
        )}
      </div>
      <div class="warnings">
        <Refusal text={error === knownError ? null : error} />
      </div>
      {row && <Body row={row} />}
    </div>
  );
}
