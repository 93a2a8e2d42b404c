import type { VNode } from 'preact';
import { memo } from 'preact/compat';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count } from '../../../domain/text.js';
import { address } from '../address.js';
import type { RowLine, RowPage } from '../model.js';
import { ChangesView } from './changes.js';
import { Decision } from './decision.js';
import { type Draft, EMPTY_DRAFT, written } from './draft.js';
import { useKeys } from './keys.js';
import { Button, Icon, inOrder, nameOf, Pill, Refusal, short } from './parts.js';
import { linkTo } from './route.js';
import { isLive, useKept, useLoaded } from './source.js';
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
  const rests = row.line.group === 'needs-you' || row.line.group === 'ready';
  const hasMoved = ({ head, question }: RowPage): boolean =>
    head !== row.head || (row.question !== null && question?.stopId !== row.question.stopId);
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
  const [draft, setDraft] = useKept<Draft>(`draft/${row.wave}/${row.id}`, EMPTY_DRAFT);
  const { seen, isStale, catchUp } = useSeen(row);
  const [chosen, setTab] = useState<'changes' | 'transcript' | null>(null);
  const hasLogs = isLive && row.hasRuns;
  const tab = chosen ?? (hasLogs && (row.line.group === 'running' || !row.range) ? 'transcript' : 'changes');
  const shown = isStale && seen ? seen : row;
  // A refusal was of what the person saw before, and goes with it.
  const [looks, setLooks] = useState(0);
  const showLatest = (): void => {
    catchUp();
    setLooks(looks + 1);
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
        {isStale && (
          <div class="notice person stale" role="status">
            <p>
              This row has changed since you opened it
              {row.head !== seen?.head && row.head ? `: it is now at ${short(row.head)}` : ''}.
            </p>
            <Button onClick={showLatest}>Show the latest</Button>
          </div>
        )}
        <Decision
          key={looks}
          row={shown}
          namesWhatWasSeen={seen !== null && (isStale || row.line.group !== 'running')}
          draft={draft}
          setDraft={setDraft}
          onDone={catchUp}
        />
        <Evidence row={shown} showChanges={() => setTab('changes')} />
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

export function Row({ wave, id, rows }: { wave: string; id: string; rows: RowLine[] }): VNode {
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
      {row ? (
        <Body row={row} />
      ) : (
        <div class="warnings">
          <Refusal text={error} />
        </div>
      )}
    </div>
  );
}
