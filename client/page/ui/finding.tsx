import type { VNode } from 'preact';
import type { RowPage } from '../model.js';
import { Button, Words } from './parts.js';

export type ReviewFinding = RowPage['findings'][number];

interface Props {
  finding: ReviewFinding;
  number: number;
  /** Given to the copy in the list, whose place leads to the copy in the diff. */
  showChanges?: () => void;
}

export function Finding({ finding: { severity, file, line, text }, number, showChanges }: Props): VNode {
  const place = file && `${file}${line ? `:${line}` : ''}`;
  const jump = (): void => {
    showChanges?.();
    requestAnimationFrame(() => {
      const target = document.getElementById(`finding-${number}`);
      target?.scrollIntoView({ block: 'center' });
      target?.focus({ preventScroll: true });
    });
  };
  return (
    <div
      class={`finding ${severity}`}
      id={showChanges ? undefined : `finding-${number}`}
      tabIndex={showChanges ? undefined : -1}
    >
      <p class="finding-head">
        <b>{severity === 'blocking' ? 'Must fix' : 'Suggestion'}</b>
        {showChanges ? (
          place && (
            <Button kind="link" onClick={jump}>
              {place}
            </Button>
          )
        ) : (
          <span class="quiet">from the Reviewer{line ? `, on line ${line}` : ''}</span>
        )}
      </p>
      <Words text={text} />
    </div>
  );
}
