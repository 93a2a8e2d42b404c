import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Act } from '../acting.js';
import type { Ask } from '../model.js';
import { isSubmitKey } from './keys.js';
import { Button, Mark, Refusal, Words } from './parts.js';
import { isLive, useActing } from './source.js';

function replyTo(ask: Ask, text: string): Act {
  const { wave } = ask;
  if (ask.kind === 'agent') return { action: 'respond', wave, id: ask.id, text };
  if (ask.kind === 'room') return { action: 'answer', wave, row: 'room', stopId: ask.id, text };
  return { action: 'resume', wave, budgetUsd: ask.kind === 'budget' ? Number(text) : undefined };
}

/** A question that belongs to no row is answered where it is listed. */
export function AskItem({ ask }: { ask: Ask }): VNode {
  const [text, setText] = useState('');
  const { run, busy, refusal } = useActing();
  const wantsWords = 'id' in ask;
  const isWhole = wantsWords ? text.trim() !== '' : ask.kind !== 'budget' || Number(text) > 0;
  const send = (): unknown => isWhole && run(replyTo(ask, text));
  return (
    <li class="line ask">
      <Mark icon="alert" tone="person" />
      <div class="line-text">
        <span class="line-title">
          <span class="id">{ask.wave}</span> {ask.title}
        </span>
        <Words text={ask.text} />
        {isLive && (
          <div class="actions">
            {wantsWords && (
              <textarea
                rows={2}
                aria-label="Your answer"
                placeholder="Your answer"
                value={text}
                onInput={(event) => setText(event.currentTarget.value)}
                onKeyDown={(event) => isSubmitKey(event) && send()}
              />
            )}
            {ask.kind === 'budget' && (
              <input
                type="number"
                min="0"
                step="any"
                aria-label="New budget, in dollars"
                placeholder="New budget, in $"
                value={text}
                onInput={(event) => setText(event.currentTarget.value)}
                onKeyDown={(event) => event.key === 'Enter' && send()}
              />
            )}
            <Button kind="primary" disabled={busy || !isWhole} onClick={send}>
              {wantsWords ? 'Answer' : ask.kind === 'go-on' ? 'Go on' : 'Resume'}
            </Button>
          </div>
        )}
        <Refusal text={refusal} />
      </div>
    </li>
  );
}
