import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { RowPage } from '../model.js';
import { Button, InlineText } from './parts.js';

type ReviewFinding = RowPage['findings'][number];

/** A finding as the diff shows it. `onFound` is set while a link has asked for the finding, until it is drawn. */
export interface DiffFinding {
  finding: ReviewFinding;
  number: number;
  onFound: (() => void) | null;
}

const Severity = ({ severity }: ReviewFinding): VNode => <b>{severity === 'blocking' ? 'Must fix' : 'Suggestion'}</b>;

/** A finding in the review's list. Its file and line link to the same finding in the diff. */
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
    <InlineText text={finding.text} />
  </div>
);

export function PlacedFinding({ finding, onFound }: DiffFinding): VNode {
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
      <InlineText text={finding.text} />
    </div>
  );
}
