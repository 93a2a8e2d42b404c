import type { VNode } from 'preact';
import { count } from '../../../domain/text.js';
import type { Act } from '../acting.js';
import type { RowPage } from '../model.js';
import { type Draft, EMPTY_DRAFT, toldText, written } from './draft.js';
import { isSubmitKey } from './keys.js';
import { Button, Confirmed, Menu, Output, Refusal, Words } from './parts.js';
import { isLive, useActing } from './source.js';

type Action = Extract<Act['action'], RowPage['possible'][number]>;

interface Props {
  row: RowPage;
  /** False while it runs, since its commit is then meant to move. */
  namesWhatWasSeen: boolean;
  draft: Draft;
  setDraft: (draft: Draft) => void;
  onDone: () => void;
}

/** What the box is for, and its button, as `tell` will take it in this state. */
function promptOf({ line: { group, label }, hasRuns }: RowPage): [string, string] {
  if (label === 'Question') return ['Or answer in your own words', 'Answer'];
  if (label === 'Stuck') return ['Say what to do differently', 'Try again'];
  if (group === 'running') return ['Steer it: the agent hears this now, and keeps its edits', 'Tell it now'];
  if (!hasRuns) return ['Leave a note for the agent that starts it', 'Leave the note'];
  return ['Ask for changes, or click a line number to comment', 'Send it back'];
}

function standingOf({ line: { group, label, tone, words }, held, verdict }: RowPage): string {
  if (group === 'done' && tone === 'good') return label === 'Landed' ? 'It has landed.' : 'Its work is handed in.';
  if (group !== 'ready') return words;

  return held ?? `${verdict?.verdict === 'approve' ? 'The Reviewer approved it, and it' : 'It'} is ready to land.`;
}

function Question({ row }: { row: RowPage }): VNode {
  const { question, checks } = row;
  if (!question)
    return (
      <p class="question">
        <Words text={standingOf(row)} />
      </p>
    );
  const [first = '', ...rest] = question.text.split('\n');
  const more = rest.join('\n').trim();
  // A failed check's output is shown once, above the diff.
  const isRepeated = checks.some(
    ({ result, excerpt }) => result === 'failed' && excerpt.trim() && more.includes(excerpt.trim().slice(-60)),
  );
  return (
    <>
      <p class="question">
        <Words text={isRepeated ? first.replace(/:$/, '.') : first} />
      </p>
      {more &&
        !isRepeated &&
        (rest.length > 8 ? (
          <Output text={more} />
        ) : (
          <p>
            <Words text={more} />
          </p>
        ))}
    </>
  );
}

export function Decision({ row, namesWhatWasSeen, draft, setDraft, onDone }: Props): VNode {
  const { wave, id, question, asked, possible, line } = row;
  const { run, busy, refusal } = useActing();
  const may = (action: Action): boolean => possible.includes(action);
  const [message, comments] = [toldText(draft), written(draft)];
  const seen = namesWhatWasSeen ? { stopId: question?.stopId ?? undefined, head: row.head ?? undefined } : {};
  const decide = async (action: Action, text = message): Promise<void> => {
    if (!(await run({ action, wave, row: id, text: text || undefined, ...seen } as Act))) return;
    setDraft(EMPTY_DRAFT);
    onDone();
    // Out of the box, so that `j` goes on to the next row.
    document.querySelector('h1')?.focus({ preventScroll: true });
  };
  const [placeholder, send] = promptOf(row);
  const isStuck = line.label === 'Stuck';
  const tell = (): unknown => (message ? decide('tell') : isStuck && may('retry') && decide('retry'));
  const takesWords = may('tell') || may('approve') || may('abandon');
  // Several questions take one answer, so their options gather in the box.
  const choose = (text: string, option: string): unknown =>
    asked.length > 1
      ? setDraft({ ...draft, text: `${draft.text.trim()}\n${text} ${option}`.trim() })
      : decide('tell', `${option}\n\n${message}`.trim());
  return (
    <section class={`card decision ${line.tone}`} aria-label="Decision" aria-busy={busy}>
      {asked.length === 0 && <Question row={row} />}
      {asked.map(({ question: text, options }) => (
        <div key={text} class="options">
          <p class="question">
            <Words text={text} />
          </p>
          {options.map((option, index) => (
            <Button
              key={option}
              kind="option"
              disabled={busy || !isLive || !may('tell')}
              onClick={() => choose(text, option)}
            >
              <Words text={option} /> {index === 0 && <small>The agent's choice</small>}
            </Button>
          ))}
        </div>
      ))}
      {isLive && takesWords && (
        <textarea
          id="tell"
          rows={3}
          aria-label="Tell the agent"
          placeholder={may('tell') ? placeholder : 'Your reason'}
          value={draft.text}
          onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
          onKeyDown={(event) => isSubmitKey(event) && may('tell') && tell()}
        />
      )}
      {comments.length > 0 && (
        <ul class="pending" aria-label="Comments that go with it">
          {comments.map((comment) => (
            <li key={`${comment.head}/${comment.path}/${comment.line}/${comment.removed}`}>
              <code>{`${comment.path.split('/').at(-1)}:${comment.line}`}</code> <span>{comment.text}</span>
              <Button
                kind="link"
                onClick={() => setDraft({ ...draft, comments: draft.comments.filter((other) => other !== comment) })}
              >
                Remove
              </Button>
            </li>
          ))}
        </ul>
      )}
      {isLive && (
        <div class="actions">
          {may('approve') && (
            <Button kind={comments.length ? '' : 'go'} disabled={busy} onClick={() => decide('approve')}>
              {question?.stopId ? 'Approve' : 'It is done: start'}
            </Button>
          )}
          {question?.reason === 'taken' && (
            <Button kind="go" disabled={busy} onClick={() => decide('take')}>
              I am done: check it
            </Button>
          )}
          {row.mayLand && (
            <Confirmed
              kind="go"
              disabled={busy}
              question="Merge it into the default branch?"
              yes="Land"
              onClick={() => run({ action: 'land', wave, rows: [id], head: seen.head })}
            >
              Land this row
            </Confirmed>
          )}
          {may('tell') ? (
            <Button
              kind={message || isStuck ? 'primary' : ''}
              disabled={busy || !(message || (isStuck && may('retry')))}
              onClick={tell}
            >
              {comments.length ? `Send ${count(comments.length, 'comment')}` : send}
            </Button>
          ) : (
            may('retry') && (
              <Button kind="primary" disabled={busy} onClick={() => decide('retry')}>
                Try again
              </Button>
            )
          )}
          {row.advised === 're-review' && (
            <Button kind="primary" disabled={busy} onClick={() => decide('re-review')}>
              Review it again
            </Button>
          )}
          {may('park') && (
            <Menu>
              <Button kind="option" disabled={busy} onClick={() => decide('park')}>
                Park <small>Set it aside, with its work saved, for a later wave</small>
              </Button>
              {may('re-review') && (
                <Button kind="option" disabled={busy} onClick={() => decide('re-review')}>
                  Review again <small>Run the checks and the Reviewer on its branch</small>
                </Button>
              )}
              {may('rule') && (
                <Button kind="option" disabled={busy || !message} onClick={() => decide('rule')}>
                  Overrule the Reviewer <small>Write why above: the PR quotes it</small>
                </Button>
              )}
              <Button kind="option" disabled={busy || !message} onClick={() => decide('abandon')}>
                Abandon <small>Give it up for good. Write why above</small>
              </Button>
            </Menu>
          )}
        </div>
      )}
      <Refusal text={refusal} />
    </section>
  );
}
