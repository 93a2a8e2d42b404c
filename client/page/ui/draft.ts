import { isEqual } from 'es-toolkit';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Comment, Draft } from '../drafts.js';
import { EMPTY_DRAFT } from '../model.js';
import { useEvent } from './events.js';
import { isLive, post, useSessionState } from './requests.js';

/** A browser finishes a request of up to 64 KB after its tab has closed. */
const MOST_KEEPALIVE_CHARACTERS = 15_000;

export const written = ({ comments }: Draft): Comment[] => comments.filter(({ text }) => text.trim());

/** The whole draft as one `tell`. Each commented line is quoted, since the file may have changed by then. */
export function draftMessage(draft: Draft): string {
  const remarks = written(draft).map(
    ({ path, line, removed, code, text }) =>
      `${path}:${line}${removed ? ' (a removed line)' : ''}\n> ${code.trim()}\n${text.trim()}`,
  );
  return [draft.text.trim(), ...remarks].filter(Boolean).join('\n\n');
}

export interface DraftState {
  draft: Draft;
  setDraft: (draft: Draft) => void;
  /** Removes what was sent, and keeps whatever has been written since. */
  forget: (sent: Pick<Draft, 'text' | 'comments'>) => void;
  /** Why the draft could not be saved on the server. */
  unsaved: string | null;
}

/** Uses the later of this tab's draft and `kept`, the server's. Every edit is saved to the server. */
export function useDraft(wave: string, about: string, kept: Draft = EMPTY_DRAFT): DraftState {
  const [own, setOwn] = useSessionState<Draft>(`draft/${wave}/${about}`, EMPTY_DRAFT);
  const [unsaved, setUnsaved] = useState<string | null>(null);
  const draft = own.at > kept.at ? own : kept;
  const latest = useRef(draft);
  latest.current = draft;
  const saving = useRef({ isBusy: false, savedAt: 0 }).current;
  saving.savedAt = Math.max(saving.savedAt, kept.at);

  const send = async (): Promise<void> => {
    const sent = latest.current;
    const keepalive = JSON.stringify(sent).length < MOST_KEEPALIVE_CHARACTERS;
    await post('draft', { wave, about, draft: sent }, keepalive);
    saving.savedAt = Math.max(saving.savedAt, sent.at);
  };
  const isAhead = (): boolean => isLive && latest.current.at > saving.savedAt;
  const save = async (): Promise<void> => {
    if (saving.isBusy) return;
    saving.isBusy = true;
    try {
      while (isAhead()) await send();
      setUnsaved(null);
    } catch (error) {
      setUnsaved((error as Error).message);
    }
    saving.isBusy = false;
  };
  useEffect(() => void save(), []);
  useEvent('pagehide', () => isAhead() && send().catch(() => {}));

  const setDraft = (next: Draft): void => {
    latest.current = { ...next, at: Math.max(Date.now(), latest.current.at + 1) };
    setOwn(latest.current);
    void save();
  };
  const forget: DraftState['forget'] = (sent) => {
    const { text, comments } = latest.current;
    const wasSent = (comment: Comment): boolean => sent.comments.some((other) => isEqual(other, comment));
    setDraft({
      ...latest.current,
      text: text.startsWith(sent.text) ? text.slice(sent.text.length).trimStart() : text,
      comments: comments.filter((comment) => !wasSent(comment)),
    });
  };
  return { draft, setDraft, forget, unsaved: draftMessage(draft) ? unsaved : null };
}
