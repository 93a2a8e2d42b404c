import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { count } from '../../../domain/base/text.js';
import { address } from '../address.js';
import type { Draft } from '../drafts.js';
import type { Changes, RowPage } from '../model.js';
import { FileDiff, Path, Stat } from './file-diff.js';
import { type Placed, PlacedFinding } from './finding.js';
import { Refusal, Words } from './parts.js';
import { useKept, useLoaded } from './source.js';

/** A diff of up to this many lines is drawn whole, so that the browser can search it. A longer one, as it is scrolled. */
const DRAWN_AT_ONCE = 1200;
const FEW_FILES = 10;
const wide = matchMedia('(min-width: 1100px)');

interface Props {
  row: RowPage;
  tabs: ComponentChildren;
  draft: Draft;
  /** Null if the row can be told nothing. */
  setDraft: ((draft: Draft) => void) | null;
  /** The number of the finding that a link has asked for. */
  sought: number | null;
  onFound: () => void;
}

function useIsWide(): boolean {
  const [isWide, setWide] = useState(wide.matches);
  useEffect(() => {
    const follow = (): void => setWide(wide.matches);
    wide.addEventListener('change', follow);
    return () => wide.removeEventListener('change', follow);
  }, []);
  return isWide;
}

/** A Reviewer may find fault with a file that the row has left alone. */
const Untouched = ({ path, findings }: { path: string; findings: Placed[] }): VNode => (
  <article class="card file" aria-label={path}>
    <div class="file-head">
      <Path path={path} />
    </div>
    <div class="file-body">
      <p class="remark quiet">It is not among the changed files.</p>
      {findings.map((placed) => (
        <PlacedFinding key={placed.number} {...placed} />
      ))}
    </div>
  </article>
);

const pathOf = ({ finding }: Placed): string => finding.file?.replace(/^\.\//, '') ?? '';

export function ChangesView({ row, tabs, draft, setDraft, sought, onFound }: Props): VNode {
  const { wave, id, range, earlier } = row;
  const [round, setRound] = useState(0);
  const since = earlier.find((other) => other.round === round);
  const [prefersSplit, setSplit] = useKept('split', false);
  const isWide = useIsWide();
  const source = range && address.changes(wave, id, range, since);
  const { value: changes, error } = useLoaded<Changes>(source);
  const files = changes?.files ?? [];
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const findings = row.findings.map((finding, number) => ({
    finding,
    number,
    onFound: number === sought ? onFound : null,
  }));
  const findingsOf = (path: string): Placed[] => findings.filter((placed) => pathOf(placed) === path);
  const isRead = !source || changes !== undefined || error !== undefined;
  const untouched = [...new Set(findings.map(pathOf))].filter(
    (path) => isRead && path && !files.some((file) => file.path === path),
  );
  const isSoughtElsewhere = untouched.flatMap(findingsOf).some((placed) => placed.onFound);
  useEffect(() => void (isSoughtElsewhere && setRound(0)), [isSoughtElsewhere]);
  const jump = (index: number): void => {
    const file = document.getElementById(`file-${index}`);
    file?.scrollIntoView();
    file?.querySelector('button')?.focus({ preventScroll: true });
  };
  const nothing = !range
    ? row.hasRuns
      ? 'Nothing is committed yet.'
      : 'It has not started, so there is no change yet.'
    : changes?.missing
      ? 'This repository does not have its commits. They may be on another host: try `git fetch`.'
      : changes && !files.length && (since ? `Its own change is the same as in round ${round}.` : 'No file differs.');
  return (
    <>
      <div class="toolbar">
        {tabs}
        {earlier.length > 0 && (
          <select
            aria-label="Which changes"
            value={round}
            onChange={(event) => setRound(Number(event.currentTarget.value))}
          >
            <option value={0}>All changes</option>
            {earlier.map(({ round: number }) => (
              <option key={number} value={number}>
                Since round {number}
              </option>
            ))}
          </select>
        )}
        {isWide && files.length > 0 && (
          <div class="tabs last">
            <button type="button" aria-pressed={!prefersSplit} onClick={() => setSplit(false)}>
              Unified
            </button>
            <button type="button" aria-pressed={prefersSplit} onClick={() => setSplit(true)}>
              Split
            </button>
          </div>
        )}
      </div>
      <Refusal text={error} />
      {since && since.from !== range?.from && (
        <p class="notice">It is built on other work than in round {round}. That work is left out here.</p>
      )}
      {nothing && (
        <p class="empty">
          <Words text={nothing} />
        </p>
      )}
      {files.length > 1 && (
        <details class="card files" open>
          <summary>
            {count(files.length, 'file')} <Stat added={total('added')} removed={total('removed')} />
          </summary>
          <ul class={files.length > FEW_FILES ? 'many' : ''}>
            {files.map((file, index) => (
              <li key={file.path}>
                <button type="button" onClick={() => jump(index)}>
                  <Path path={file.path} />
                  {findingsOf(file.path).length > 0 && (
                    <span class="person">{count(findingsOf(file.path).length, 'finding')}</span>
                  )}
                  <Stat {...file} />
                </button>
              </li>
            ))}
          </ul>
        </details>
      )}
      {range &&
        source &&
        files.map((file, index) => (
          <FileDiff
            key={`${source}/${file.path}`}
            {...{ file, index, source, draft, setDraft }}
            head={range.to}
            findings={findingsOf(file.path)}
            linesHold={row.reviewedHead === range.to}
            split={isWide && prefersSplit}
            eager={total('added') + total('removed') <= DRAWN_AT_ONCE}
          />
        ))}
      {!since && untouched.map((path) => <Untouched key={path} path={path} findings={findingsOf(path)} />)}
    </>
  );
}
