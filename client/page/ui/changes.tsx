import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { count } from '../../../domain/text.js';
import { address } from '../address.js';
import type { Changes, RowPage } from '../model.js';
import type { Draft } from './draft.js';
import { FileDiff, Path, Stat } from './file-diff.js';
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

export function ChangesView({ row, tabs, draft, setDraft }: Props): VNode {
  const { wave, id, range } = row;
  const [since, setSince] = useState('');
  const [prefersSplit, setSplit] = useKept('split', false);
  const isWide = useIsWide();
  const source = range && address.changes(wave, id, since || range.from, range.to);
  const { value: changes, error } = useLoaded<Changes>(source);
  const files = changes?.files ?? [];
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const earlier = row.rounds.filter(({ head }) => head && head !== range?.to).reverse();
  const findings = row.findings.map((finding, number) => ({ finding, number }));
  const findingsOf = (path: string): typeof findings =>
    findings.filter(({ finding }) => finding.file?.replace(/^\.\//, '') === path);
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
      : changes && !files.length && 'No file differs.';
  return (
    <>
      <div class="toolbar">
        {tabs}
        {earlier.length > 0 && (
          <select aria-label="Which changes" value={since} onChange={(event) => setSince(event.currentTarget.value)}>
            <option value="">All changes</option>
            {earlier.map(({ number, head }) => (
              <option key={number} value={head ?? ''}>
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
    </>
  );
}
