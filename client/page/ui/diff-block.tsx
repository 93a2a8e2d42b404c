import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { type ChangeData, Diff, type HunkData, type RenderGutter } from 'react-diff-view';
import { coloured } from './highlight.js';

const LINE_HEIGHT = 20;
const NO_WIDGETS = {};

/** A line's number in the new file or, for a removed line, in the old file. */
export const lineOf = (change: ChangeData): number =>
  change.type === 'normal' ? change.newLineNumber : change.lineNumber;

interface Props {
  hunk: HunkData;
  path: string;
  split: boolean;
  eager: boolean;
  widgets: Record<string, VNode[]> | undefined;
  onComment: ((change: ChangeData) => void) | null;
}

/** Tab stops at the first line of each block, and the arrows go from line to line. */
function moveBetweenLines(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const all = [...document.querySelectorAll<HTMLElement>('button.line-number')];
  all[all.indexOf(event.target as HTMLElement) + step]?.focus();
  event.preventDefault();
}

function Drawn({ hunk, path, split, widgets, onComment }: Props): VNode {
  const hunks = useMemo(() => [hunk], [hunk]);
  const tokens = useMemo(() => coloured(hunk, path), [hunk, path]);
  // The renderer draws every line again if it is given a new function.
  const comment = useRef(onComment);
  comment.current = onComment;
  const clicked = useRef<Element | null>(null);
  useLayoutEffect(() => {
    clicked.current?.closest('tr')?.nextElementSibling?.querySelector('textarea')?.focus();
    clicked.current = null;
  });
  const mayComment = onComment !== null;
  const renderGutter = useMemo<RenderGutter>(
    () =>
      ({ change, side, renderDefault }) => {
        if (!mayComment || side !== (change.type === 'delete' ? 'old' : 'new')) return renderDefault();
        const begin = ({ currentTarget }: { currentTarget: Element }): void => {
          clicked.current = currentTarget;
          comment.current?.(change);
        };
        const label = `Comment on ${change.type === 'delete' ? 'removed ' : ''}line ${lineOf(change)}`;
        return (
          <button
            type="button"
            class="line-number"
            tabIndex={change === hunk.changes[0] ? 0 : -1}
            aria-label={label}
            onClick={begin}
            onKeyDown={moveBetweenLines}
          >
            {lineOf(change)}
          </button>
        );
      },
    [mayComment, hunk],
  );
  return (
    <Diff
      diffType="modify"
      viewType={split ? 'split' : 'unified'}
      optimizeSelection
      {...{ hunks, tokens, renderGutter }}
      widgets={widgets ?? NO_WIDGETS}
    />
  );
}

/** A piece of a file's diff. Far from the screen, the piece is an empty box of the same height. */
export function Block(props: Props): VNode {
  const { hunk, eager, widgets } = props;
  const box = useRef<HTMLDivElement>(null);
  const [wasNear, setNear] = useState(false);
  const isDrawn = eager || wasNear || widgets !== undefined;
  useEffect(() => {
    if (eager || wasNear || !box.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setNear(true),
      { rootMargin: '800px' },
    );
    observer.observe(box.current);
    return () => observer.disconnect();
  }, [eager, wasNear]);
  return (
    <>
      {hunk.content && <p class="gap">⋯ {hunk.content.replace(/^@@.*?@@ ?/, '')}</p>}
      <div ref={box} style={{ height: isDrawn ? '' : `${hunk.changes.length * LINE_HEIGHT}px` }}>
        {isDrawn && <Drawn {...props} />}
      </div>
    </>
  );
}
