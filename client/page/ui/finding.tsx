import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { RowPage } from '../model.js';
import { Button, Words } from './parts.js';

type ReviewFinding = RowPage['findings'][number];

/** A finding in the changes. `onFound` is set while a link has asked for it, and it has yet to be drawn. */
export interface Placed {
  finding: ReviewFinding;
  number: number;
  onFound: (() => void) | null;
}

const Severity = ({ severity }: ReviewFinding): VNode => <b>{severity === 'blocking' ? 'Must fix' : 'Suggestion'}</b>;

/** In the review, where its place leads to its copy in the changes. */
export const ListedFinding = ({ finding, seek }: { finding: ReviewFinding; seek: () => void }): VNode => (
  <div class={`finding ${finding.severity}`}>
    <p class="finding-head">
      <Severity {...finding} />
      {finding.file && (
        <Button kind="link" onClick={seek}>
          {`${finding.file}${finding.line ? `:${finding.line}` : ''}`}
        </Button>
      )}
    </p>
    <Words text={finding.text} />
  </div>
);

export function PlacedFinding({ finding, onFound }: Placed): VNode {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!onFound) return;
    box.current?.scrollIntoView({ block: 'center' });
    box.current?.focus({ preventScroll: true });
    onFound();
  }, [onFound]);
  return (
    <div class={`finding ${finding.severity}`} ref={box} tabIndex={-1}>
      <p class="finding-head">
        <Severity {...finding} />
        <span class="quiet">from the Reviewer{finding.line ? `, on line ${finding.line}` : ''}</span>
      </p>
      <Words text={finding.text} />
    </div>
  );
}
