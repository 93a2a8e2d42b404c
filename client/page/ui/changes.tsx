import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { count } from '../../../domain/base/text.js';
import type { Draft } from '../drafts.js';
import type { Changes, RowPage } from '../model.js';
import { address } from '../model.js';
import { useEvent } from './events.js';
import { FileDiff, Path, Stat } from './file-diff.js';
import { type DiffFinding, PlacedFinding } from './finding.js';
import { Paragraph, Refusal, Tabs } from './parts.js';
import { useFetched, useSessionState } from './requests.js';

/** A diff of up to this many lines is drawn whole, so that the browser can search it. Longer ones draw on scrolling. */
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
  useEvent('change', () => setWide(wide.matches), wide);
  return isWide;
}

/** A Reviewer may find fault with a file that the row has left alone. */
const Untouched = ({ path, findings }: { path: string; findings: DiffFinding[] }): VNode => (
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

const pathOf = ({ finding }: DiffFinding): string => finding.file?.replace(/^\.\//, '') ?? '';

function whyEmpty({ range, hasRuns }: RowPage, changes: Changes | undefined, since: number | undefined): string | null {
  if (!range) return hasRuns ? 'Nothing is committed yet.' : 'It has not started, so there is no change yet.';
  if (changes?.missing)
    return 'This repository does not have its commits. They may be on another host: try `git fetch`.';
  if (!changes || changes.files.length > 0) return null;
  return since ? `Its own change is the same as in round ${since}.` : 'No file differs.';
}

export function ChangesView({ row, tabs, draft, setDraft, sought, onFound }: Props): VNode {
  const { wave, id, range, earlier } = row;
  const [round, setRound] = useState(0);
  const since = earlier.find((other) => other.round === round);
  const [prefersSplit, setSplit] = useSessionState('split', false);
  const isWide = useIsWide();
  const source = range && address.changes(wave, id, range, since);
  const { value: changes, error } = useFetched<Changes>(source);
  const files = changes?.files ?? [];
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const findings = row.findings.map((finding, number) => ({
    finding,
    number,
    onFound: number === sought ? onFound : null,
  }));
  const findingsOf = (path: string): DiffFinding[] => findings.filter((placed) => pathOf(placed) === path);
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
  const nothing = whyEmpty(row, changes, since?.round);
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
          <Tabs
            class="last"
            names={['Unified', 'Split']}
            chosen={prefersSplit ? 'Split' : 'Unified'}
            choose={(name) => setSplit(name === 'Split')}
          />
        )}
      </div>
      <Refusal text={error} />
      {since && since.from !== range?.from && (
        <p class="notice">It is built on other work than in round {round}. That work is left out here.</p>
      )}
      {nothing && <Paragraph class="empty" text={nothing} />}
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
