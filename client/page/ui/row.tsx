import type { VNode } from 'preact';
import { memo } from 'preact/compat';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { rowName } from '../../../domain/base/ids.js';
import { count } from '../../../domain/base/text.js';
import type { Draft } from '../drafts.js';
import type { RowLine, RowPage } from '../model.js';
import { address } from '../model.js';
import { ChangesView } from './changes.js';
import { Decision } from './decision.js';
import { useDraft, written } from './draft.js';
import { linkTo, useKeys } from './events.js';
import { lastRead } from './land.js';
import { Button, Icon, inOrder, Pill, Refusal, Tabs } from './parts.js';
import { Pictures } from './pictures.js';
import { isLive, useFetched } from './requests.js';
import { Evidence, FailedChecks, History, Requests } from './story.js';
import { Transcript } from './transcript.js';

const TABS = ['Changes', 'Transcript'] as const;

/** The links to the rows, as listed when the person opened the first. A decision does not reorder them. */
let rowOrder: string[] = [];
addEventListener('hashchange', () => {
  if (location.hash.split('/').length < 3) rowOrder = [];
});

/**
 * The row as the person first saw it at rest. That diff stays on the screen, and a decision names that stop and
 * commit, so that nobody approves a change that they have not seen.
 */
function useSeen(row: RowPage): { seen: RowPage | null; isStale: boolean; catchUp: (gaveYes?: boolean) => void } {
  const seen = useRef<RowPage | null>(null);
  // A landing can fail before the page has read the yes that was given here.
  const hasGivenYes = useRef(false);
  const [, redraw] = useState({});
  const rests = row.line.group === 'needs-you' || row.clearance !== null;
  // A row that already had its yes showed no button to press by mistake, so a new stop is shown at once.
  const hadYes = ({ landing }: RowPage): boolean =>
    hasGivenYes.current || landing?.is === 'clear' || landing?.is === 'waiting';
  const hasMoved = (old: RowPage): boolean =>
    old.head !== row.head || (row.question !== null && old.question?.stopId !== row.question.stopId && !hadYes(old));
  const isStale = seen.current !== null && row.line.group !== 'done' && hasMoved(seen.current);
  if (rests && !isStale) seen.current = row;
  if (row.question) hasGivenYes.current = false;
  const catchUp = (gaveYes = false): void => {
    hasGivenYes.current = gaveYes;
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
  const [chosen, setTab] = useState<(typeof TABS)[number] | null>(null);
  const hasLogs = isLive && row.hasRuns;
  const tab =
    chosen ?? (hasLogs && ((row.line.group === 'running' && !row.clearance) || !row.range) ? 'Transcript' : 'Changes');
  const shown = isStale && seen ? seen : row;
  lastRead.set(`${row.wave}/${row.id}`, shown.head);
  // Counting the looks gives the decision box a new key, which drops a refusal of what the person saw before.
  const [looks, setLooks] = useState(0);
  const showLatest = (): void => {
    catchUp();
    setLooks(looks + 1);
  };
  const [sought, setSought] = useState<number | null>(null);
  const seek = (finding: number): void => {
    setTab('Changes');
    setSought(finding);
  };
  const comments = written(draft).length;
  const toBox = (): void => document.getElementById('tell')?.focus();
  useKeys({ t: toBox });
  const tabs = hasLogs && <Tabs names={TABS} chosen={tab} choose={setTab} />;
  const write = (next: Draft): void => {
    // A row that starts to run must not take the diff away from someone who is writing on it.
    setTab(tab);
    setDraft(next);
  };
  return (
    <div class="row-body">
      <div class="story stack">
        <Decision
          key={looks}
          row={shown}
          latest={isStale ? row : null}
          onDone={catchUp}
          {...{ drafting, showLatest }}
        />
        <Requests {...row} />
        <Evidence row={shown} seek={seek} />
        <History row={row} />
      </div>
      <section class="work stack" aria-label={tab}>
        <FailedChecks {...shown} />
        <Pictures row={shown} />
        {tab === 'Changes' ? (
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
  /** The error that the page's header already shows. */
  knownError: string | undefined;
}

export function Row({ wave, id, rows, knownError }: Props): VNode {
  const { value: row, error } = useFetched<RowPage>(address.row(wave, id), 500);
  const here = linkTo(wave, id);
  if (!rowOrder.includes(here)) rowOrder = inOrder(rows).map((line) => linkTo(line.wave, line.id));
  const at = rowOrder.indexOf(here);
  const go = (to: string | undefined) => (): void => void (to && location.assign(to));
  useKeys({ j: go(rowOrder[at + 1]), k: go(rowOrder[at - 1]), u: go(linkTo()) });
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
          <span class="id">{rowName(id)}</span> {line?.title} {line && <Pill tone={line.tone}>{line.label}</Pill>}
        </h1>
        {at >= 0 && (
          <div class="steps">
            <span class="quiet">
              {at + 1} of {rowOrder.length}
            </span>
            <Step to={rowOrder[at - 1]} label="Previous row" icon="up" />
            <Step to={rowOrder[at + 1]} label="Next row" icon="down" />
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
