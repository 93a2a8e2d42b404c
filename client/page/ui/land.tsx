import type { ComponentChildren, VNode } from 'preact';
import { rowName } from '../../../domain/base/ids.js';
import { count, listed } from '../../../domain/base/text.js';
import type { Landable } from '../model.js';
import { ConfirmButton } from './parts.js';

const MOST_NAMES = 5;

/** By `wave/row`, the commit whose changes this tab last showed. */
export const lastRead = new Map<string, string | null>();

export const namesOf = (rows: Landable[]): string =>
  rows.length > MOST_NAMES ? count(rows.length, 'row') : listed(rows.map(({ id }) => rowName(id)));

interface Props {
  rows: Landable[];
  busy: boolean;
  /** `shown` is each row's commit. */
  land: (shown: Record<string, string>) => unknown;
  children: ComponentChildren;
}

/** The button to land rows. Not every diff is on the screen, so its question warns of unread commits and unsent text. */
export function Land({ rows, busy, land, children }: Props): VNode | null {
  if (!rows.length) return null;
  const changed = rows.filter(({ wave, id, head }) => (lastRead.get(`${wave}/${id}`) ?? head) !== head);
  const drafted = rows.filter(({ hasDraft }) => hasDraft);
  const [closed, merged] = [rows.filter(({ closes }) => closes), rows.filter(({ closes }) => !closes)];
  const question = [
    changed.length > 0 && `You read an earlier commit of ${namesOf(changed)}.`,
    drafted.length > 0 && `No Worker has seen what you wrote for ${namesOf(drafted)}.`,
    merged.length > 0 && `Merge ${namesOf(merged)} into the default branch?`,
    closed.length > 0 && `Close ${namesOf(closed)} with no change?`,
  ];
  return (
    <ConfirmButton
      kind="go"
      disabled={busy}
      question={question.filter(Boolean).join(' ')}
      yes="Land"
      onClick={() => land(Object.fromEntries(rows.map(({ id, head }) => [id, head])))}
    >
      {children}
    </ConfirmButton>
  );
}
