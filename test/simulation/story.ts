import type { Chronicle, Happening } from './chronicle.js';

const rowLine = ({ id, state, stop, head, landing }) =>
  `${id} ${stop?.reason ?? state} ${head?.slice(0, 6) ?? ''}${landing ? ` (${[landing.is, landing.why].filter(Boolean).join(': ')})` : ''}`;

function lineOf(one: Happening) {
  switch (one.is) {
    case 'step':
      return `    ${one.name} ${one.rows.join(' ')}`;
    case 'action':
      return `${one.name} ${one.row ?? ''}${one.during.length ? `, before ${one.during.join(' and ')}` : ''}`;
    case 'command':
      return `  $ wave ${one.words.join(' ')}: exit ${one.exitCode} ${one.said ?? ''}`;
    case 'looked':
      return `  status: ${one.status.rows.map(rowLine).join(' | ')}`;
    default:
      return `  ${[one.is, one.name, one.row, one.word, one.words, one.commit?.slice(0, 6), one.result, one.marks && `[${one.marks}]`].filter(Boolean).join(' ')}`;
  }
}

/** A run, a line for each thing that happened. */
export const storyOf = ({ happenings }: Chronicle) => happenings.map(lineOf).join('\n');
