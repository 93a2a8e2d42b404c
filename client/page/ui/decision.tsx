import { Fragment, type VNode } from 'preact';
import { rowName } from '../../../domain/base/ids.js';
import { count } from '../../../domain/base/text.js';
import type { PageAction } from '../actions.js';
import type { RowPage } from '../model.js';
import { type DraftState, draftMessage, written } from './draft.js';
import { isSubmitKey, linkTo } from './events.js';
import { Land, namesOf } from './land.js';
import {
  Button,
  ConfirmButton,
  Copyable,
  InlineText,
  Menu,
  Output,
  Paragraph,
  Refusal,
  shortHash,
  Unsaved,
} from './parts.js';
import { type ActionState, isLive, useAction } from './requests.js';

type Action = Extract<PageAction['action'], RowPage['possible'][number]>;

interface Props {
  /** The row as it is on the screen, which is what a decision names. */
  row: RowPage;
  /** The row as it is now, if it has changed since. */
  latest: RowPage | null;
  drafting: DraftState;
  showLatest: () => void;
  onDone: (gaveYes: boolean) => void;
}

/** The text box's placeholder and its button's label, which say what `tell` will do in this state. */
function promptOf({ line: { group, label }, hasRuns, clearance, nothingToDo }: RowPage): [string, string] {
  if (nothingToDo) return ['Say what is still to do', 'Send it back'];
  if (label === 'Question') return ['Or answer in your own words', 'Answer'];
  if (label === 'Stuck') return ['Say what to do differently', 'Try again'];
  if (group === 'running' && !clearance)
    return ['Steer it: the agent hears this now, and keeps its edits', 'Tell it now'];
  if (!hasRuns) return ['Leave a note for the agent that starts it', 'Leave the note'];
  return ['Ask for changes, or click a line number to comment', 'Send it back'];
}

function standingOf({ line: { group, label, tone, words }, clearance, verdict, nothingToDo }: RowPage): string {
  if (nothingToDo) return `${clearance ?? 'It needed no change, and its task is closed.'}\n${nothingToDo.reason}`;
  if (group === 'done' && tone === 'good') return label === 'Landed' ? 'It has landed.' : 'Its work is handed in.';
  if (!clearance) return words;
  return label === 'Ready' && verdict?.verdict === 'approve' ? `The Reviewer approved it. ${clearance}` : clearance;
}

/** What the diff does not show of the commit that would land. */
function Contents({ wave, landing, returnedTo, nothingToDo }: RowPage): VNode {
  return (
    <>
      {returnedTo !== null && <p>Its adaptation to other rows was undone, so this is round {returnedTo}'s commit.</p>}
      {landing && landing.with.length > 0 && (
        <p>
          {nothingToDo ? 'It relies on' : 'Its commit also holds'} the work of{' '}
          {landing.with.map((id, index) => (
            <Fragment key={id}>
              {index > 0 && (index === landing.with.length - 1 ? ' and ' : ', ')}
              <a href={linkTo(wave, id)}>{rowName(id)}</a>
            </Fragment>
          ))}
          , which must land with it.
        </p>
      )}
    </>
  );
}

function Question({ row }: { row: RowPage }): VNode {
  const { question, checks } = row;
  if (!question) return <Paragraph class="question" text={standingOf(row)} />;
  const [first = '', ...rest] = question.text.split('\n');
  const more = rest.join('\n').trim();
  // A failed check's output is shown once, above the diff.
  const isRepeated = checks.some(
    ({ result, excerpt }) => result === 'failed' && excerpt.trim() && more.includes(excerpt.trim().slice(-60)),
  );
  return (
    <>
      <Paragraph class="question" text={isRepeated ? first.replace(/:$/, '.') : first} />
      {more && !isRepeated && (rest.length > 8 ? <Output text={more} /> : <Paragraph text={more} />)}
    </>
  );
}

/** Replaces the question and the buttons of a row that has changed, since its old state cannot be decided on. */
const Changed = ({ row, latest, show }: { row: RowPage; latest: RowPage; show: () => void }): VNode => (
  <>
    <div class="notice person stale" role="status">
      <p>
        This row has changed since you opened it
        {latest.head && latest.head !== row.head ? `: it is now at ${shortHash(latest.head)}` : ''}.
      </p>
      <Button onClick={show}>Show the latest</Button>
    </div>
    <Paragraph
      class="question"
      text={latest.line.label === 'Ready' ? 'It has a change that you have not seen.' : latest.line.words}
    />
  </>
);

function Dropped({ line, branch, head, saved }: RowPage): VNode | null {
  if (line.label !== 'Parked' && line.label !== 'Abandoned') return null;
  return (
    <>
      <p>
        Nothing of it lands with this wave. {line.label === 'Parked' && 'Its task is free for a later one. '}
        {head && branch && <InlineText text={`Its commits are on \`${branch}\`.`} />}
      </p>
      {saved && (
        <p>
          The changes shown include work that is not on its branch: <Copyable text={saved} />
        </p>
      )}
    </>
  );
}

function PendingComments({ draft, setDraft }: DraftState): VNode | null {
  const comments = written(draft);
  if (!comments.length) return null;
  return (
    <ul class="pending" aria-label="Comments that are not sent yet">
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
  );
}

interface ActionsProps extends Pick<Props, 'row' | 'drafting'>, Pick<ActionState, 'busy'> {
  decide: (action: Action) => unknown;
  tell: () => unknown;
  land: (shown: Record<string, string>) => unknown;
}

function Actions({ row, drafting: { draft }, busy, decide, tell, land }: ActionsProps): VNode {
  const { question, possible, line } = row;
  const may = (action: Action): boolean => possible.includes(action);
  const [reason, message, { length: comments }] = [draft.text.trim(), draftMessage(draft), written(draft)];
  const isStuck = line.label === 'Stuck';
  const unsent = comments ? `No Worker has seen your ${count(comments, 'comment')}. ` : '';
  const asReason = reason && may('tell') ? 'Your text is recorded as the reason, and asks for no change. ' : '';
  const companions = row.landable.filter(({ id }) => id !== row.id);
  const own = row.landable.slice(-1).map((landable) => ({ ...landable, hasDraft: message !== '' }));
  const menuItem = (action: Action, label: string, help: string, needsReason = false): VNode => (
    <Button kind="option" disabled={busy || (needsReason && !reason)} onClick={() => decide(action)}>
      {label} <small>{help}</small>
    </Button>
  );
  const approval = question?.stopId ? 'Approve' : 'It is done: start';
  return (
    <div class="actions">
      {may('approve') &&
        (unsent || asReason ? (
          <ConfirmButton
            disabled={busy}
            question={`${unsent}${asReason}Go on as it is?`}
            yes={question?.stopId ? 'Approve as it is' : 'Start'}
            onClick={() => decide('approve')}
          >
            {approval}
          </ConfirmButton>
        ) : (
          <Button kind="go" disabled={busy} onClick={() => decide('approve')}>
            {approval}
          </Button>
        ))}
      {question?.reason === 'taken' && (
        <Button kind="go" disabled={busy} onClick={() => decide('take')}>
          I am done: check it
        </Button>
      )}
      <Land rows={[...companions, ...own]} busy={busy} land={land}>
        {companions.length ? `Land with ${namesOf(companions)}` : row.nothingToDo ? 'Close its task' : 'Land this row'}
      </Land>
      {may('tell') ? (
        <Button
          kind={message || isStuck ? 'primary' : ''}
          disabled={busy || !(message || (isStuck && may('retry')))}
          onClick={tell}
        >
          {comments ? `Send ${count(comments, 'comment')}` : promptOf(row)[1]}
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
          {menuItem('park', 'Park', 'Set it aside, with its work saved, for a later wave')}
          {may('re-review') && menuItem('re-review', 'Review again', 'Run the checks and the Reviewer on its branch')}
          {may('rule') && menuItem('rule', 'Overrule the Reviewer', 'Write why above: the PR quotes it', true)}
          {menuItem('abandon', 'Abandon', 'Give it up for good. Write why above', true)}
        </Menu>
      )}
    </div>
  );
}

export function Decision({ row, latest, drafting, showLatest, onDone }: Props): VNode {
  const { wave, id, head, question, asked, possible } = row;
  const { draft, setDraft, forget, unsaved } = drafting;
  const { run, busy, refusal } = useAction();
  const may = (action: Action): boolean => possible.includes(action);
  const message = draftMessage(draft);
  const moveOn = (gaveYes = false): void => {
    onDone(gaveYes);
    // The focus leaves the text box, so that `j` goes on to the next row.
    document.querySelector('h1')?.focus({ preventScroll: true });
  };
  // Only a `tell` reaches a Worker. Any other decision takes the box as its reason, and leaves the comments unsent.
  const decide = async (action: Action, text = action === 'tell' ? message : draft.text.trim()): Promise<void> => {
    const shown = { head, stopId: question?.stopId ?? null };
    if (!(await run({ action, wave, row: id, text: text || undefined, shown }))) return;
    if (text) forget(action === 'tell' ? draft : { text: draft.text, comments: [] });
    moveOn();
  };
  const tell = (): unknown =>
    message ? decide('tell') : row.line.label === 'Stuck' && may('retry') && decide('retry');
  const land = async (shown: Record<string, string>): Promise<void> => {
    if (await run({ action: 'land', wave, shown })) moveOn(true);
  };
  const takesWords = may('tell') || may('approve') || may('abandon');
  // Several questions take one answer, so their options gather in the box.
  const choose = (text: string, option: string): unknown =>
    asked.length > 1
      ? setDraft({ ...draft, text: `${draft.text.trim()}\n${text} ${option}`.trim() })
      : decide('tell', `${option}\n\n${message}`.trim());
  const options = asked.map(({ question: text, options }) => (
    <div key={text} class="options stack">
      <Paragraph class="question" text={text} />
      {options.map((option, index) => (
        <Button
          key={option}
          kind="option"
          disabled={busy || !isLive || !may('tell')}
          onClick={() => choose(text, option)}
        >
          <InlineText text={option} /> {index === 0 && <small>The agent's choice</small>}
        </Button>
      ))}
    </div>
  ));
  const tone = latest?.line.tone === 'good' ? 'person' : (latest ?? row).line.tone;
  return (
    <section class={`card decision stack ${tone}`} aria-label="Decision" aria-busy={busy}>
      {latest ? (
        <Changed row={row} latest={latest} show={showLatest} />
      ) : asked.length ? (
        options
      ) : (
        <Question row={row} />
      )}
      {!latest && <Contents {...row} />}
      <Dropped {...row} />
      {isLive && (takesWords || draft.text) && (
        <textarea
          id="tell"
          rows={3}
          aria-label={takesWords ? 'Tell the agent' : 'What you wrote, and did not send'}
          placeholder={may('tell') ? promptOf(row)[0] : 'Your reason'}
          value={draft.text}
          onInput={(event) => setDraft({ ...draft, text: event.currentTarget.value })}
          onKeyDown={(event) => isSubmitKey(event) && may('tell') && !latest && tell()}
        />
      )}
      <PendingComments {...drafting} />
      {message && !takesWords && <p class="quiet">This was not sent, and the row can be told nothing now.</p>}
      {isLive && !latest && (
        <Actions key={`${head}/${question?.stopId}`} {...{ row, drafting, busy, decide, tell, land }} />
      )}
      <Unsaved why={unsaved} />
      <Refusal text={refusal} />
    </section>
  );
}
