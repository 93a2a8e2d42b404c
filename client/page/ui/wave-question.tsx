import type { VNode } from 'preact';
import { questionKey, type WaveQuestion } from '../model.js';
import { useDraft } from './draft.js';
import { isSubmitKey } from './events.js';
import { Button, InlineText, Refusal, StatusIcon, Unsaved } from './parts.js';
import { isLive, useAction } from './requests.js';

/** A question that belongs to no row is answered where it is listed. */
export function WaveQuestionItem({ ask }: { ask: WaveQuestion }): VNode {
  const { draft, setDraft, forget, unsaved } = useDraft(ask.wave, questionKey(ask), ask.draft);
  const { text } = draft;
  const setText = (next: string): void => setDraft({ ...draft, text: next });
  const { run, busy, refusal } = useAction();
  const wantsWords = ask.kind === 'agent' || ask.kind === 'room';
  const isWhole = wantsWords ? text.trim() !== '' : ask.kind !== 'budget' || Number(text) > 0;
  const send = async (): Promise<void> => {
    if (isWhole && (await run({ action: 'reply', wave: ask.wave, ask: questionKey(ask), text }))) forget(draft);
  };
  return (
    <li class="line ask">
      <StatusIcon icon="alert" tone="person" />
      <div class="line-text stack">
        <span class="line-title">
          <span class="id">{ask.wave}</span> {ask.title}
        </span>
        <InlineText text={ask.text} />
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
        <Unsaved why={unsaved} />
        <Refusal text={refusal} />
      </div>
    </li>
  );
}
