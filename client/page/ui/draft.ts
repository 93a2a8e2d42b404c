/** A person's remark on one line of a diff. */
export interface Comment {
  path: string;
  line: number;
  /** The line is a removed one, so its number is the old file's. */
  removed: boolean;
  code: string;
  /** The commit that was on the screen. */
  head: string;
  text: string;
}

/** What has been written for a row, and not yet sent. */
export interface Draft {
  text: string;
  comments: Comment[];
}

export const EMPTY_DRAFT: Draft = { text: '', comments: [] };

export const written = ({ comments }: Draft): Comment[] => comments.filter(({ text }) => text.trim());

/** All of it as one `tell`. Each line is quoted, since the agent's file may have moved on. */
export function toldText(draft: Draft): string {
  const remarks = written(draft).map(
    ({ path, line, removed, code, text }) =>
      `${path}:${line}${removed ? ' (a removed line)' : ''}\n> ${code.trim().slice(0, 160)}\n${text.trim()}`,
  );
  return [draft.text.trim(), ...remarks].filter(Boolean).join('\n\n');
}
