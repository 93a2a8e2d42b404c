// What a row leaves for a person: disclosures, which must be settled before its wave closes, and follow-ups.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RowPage } from '../model.js';
import { Button, FoldedText, InlineText, Paragraph, Refusal, Section } from './parts.js';
import { isLive, useAction } from './requests.js';

const SETTLED: Record<string, string> = {
  'resolved-in-slice': 'Accepted',
  'scope-extension': 'Accepted as added scope',
};
const inWords = (disposition: string): string =>
  SETTLED[disposition] ?? disposition.replace(/^filed:\s*/, 'Filed as ').replace(/^dropped:\s*/, 'Dropped: ');

const Disposition = ({ of }: { of: string }): VNode | null =>
  of === 'open' ? null : <p class="good">{inWords(of)}</p>;

function Settling({ wave, item }: { wave: string; item: string }): VNode {
  const { run, busy, refusal } = useAction();
  const [kind, setKind] = useState<'filed' | 'dropped' | null>(null);
  const [text, setText] = useState('');
  const settle = (disposition: string): unknown => run({ action: 'settle', wave, refs: [item], disposition });
  const finish = (): unknown => text.trim() && settle(`${kind}:${text}`);
  const label = kind === 'filed' ? 'The issue that holds it' : 'Why it does not matter';
  return (
    <>
      <div class="actions small">
        {kind ? (
          <>
            <input
              ref={(input) => void (text || input?.focus())}
              aria-label={label}
              placeholder={label}
              value={text}
              onInput={(event) => setText(event.currentTarget.value)}
              onKeyDown={(event) => event.key === 'Enter' && finish()}
            />
            <Button disabled={busy || !text.trim()} onClick={finish}>
              Settle
            </Button>
            <Button kind="link" onClick={() => setKind(null)}>
              Cancel
            </Button>
          </>
        ) : (
          <>
            <Button disabled={busy} onClick={() => settle('resolved-in-slice')}>
              Accept
            </Button>
            <Button kind="link" disabled={busy} onClick={() => settle('scope-extension')}>
              Added scope
            </Button>
            <Button kind="link" onClick={() => setKind('filed')}>
              Filed…
            </Button>
            <Button kind="link" onClick={() => setKind('dropped')}>
              Drop…
            </Button>
          </>
        )}
      </div>
      <Refusal text={refusal} />
    </>
  );
}

export function Disclosures({ wave, disclosures, settled, ended }: RowPage): VNode | null {
  if (disclosures.length + settled.length === 0) return null;
  return (
    <Section
      title="Disclosed to you"
      aside={disclosures.length > 0 && <span class="quiet">{disclosures.length} to settle</span>}
    >
      <ul class="ends stack">
        {[...disclosures, ...settled].map(({ ref, text, disposition }) => (
          <li key={ref}>
            <FoldedText text={text} />
            <Disposition of={disposition} />
            {disposition === 'open' && isLive && !ended && <Settling wave={wave} item={ref} />}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Filing({ wave, row, number }: { wave: string; row: string; number: number }): VNode {
  const { run, busy, refusal } = useAction();
  return (
    <>
      <div class="actions small">
        <Button disabled={busy} onClick={() => run({ action: 'file', wave, row, number })}>
          File it as a task
        </Button>
      </div>
      <Refusal text={refusal} />
    </>
  );
}

export function FollowUps({ wave, id, followUps, ended }: RowPage): VNode | null {
  if (!followUps.length) return null;
  return (
    <Section title="Noticed and left alone">
      <ul class="ends stack">
        {followUps.map(({ ref, title, detail, disposition }, index) => (
          <li key={ref}>
            <InlineText text={title} />
            <Paragraph class="quiet" text={detail} />
            <Disposition of={disposition} />
            {disposition === 'open' && isLive && !ended && <Filing wave={wave} row={id} number={index + 1} />}
          </li>
        ))}
      </ul>
    </Section>
  );
}
