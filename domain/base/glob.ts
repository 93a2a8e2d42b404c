// Globs that can be compared with each other. Wave must know whether two rows could touch the same file before that
// file exists, and glob libraries only match a pattern against a real path.

const STAR = Symbol('any run');
type Star = typeof STAR;
/** One character of a name: itself, or any that the expression accepts. */
type Letter = string | RegExp;
/** A literal name, or one with wildcards. */
type Name = string | (Letter | Star)[];

/** A path pattern without braces. */
export interface Glob {
  names: (Name | Star)[];
  /** The literal runs between its wildcards. Every match holds them all. */
  literals: string[];
  /** What every match starts and ends with. For a plain path, both are that path. */
  head: string;
  tail: string;
}

export const MAX_ALTERNATIVES = 256;
const ASCII = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));

/** `{a,b}.ts` gives `a.ts` and `b.ts`. Expansion stops once there are more than MAX_ALTERNATIVES. */
export function expandBraces(pattern: string): string[] {
  const done: string[] = [];
  const pending = [pattern];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = [...next.matchAll(/\{([^{}]*)\}/g)].find(([whole]) => whole.includes(','));
    if (!group || done.length + pending.length > MAX_ALTERNATIVES) done.push(next);
    else {
      const [before, after] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
      for (const choice of (group[1] ?? '').split(',').reverse()) pending.push(before + choice.trim() + after);
    }
  }
  return done;
}

/** Brackets are literal, as in `app/[id]/`, except around ranges (`[0-9]`) and after a wildcard (`*.[jt]s`). */
function characterClass(token: string, afterWildcard: boolean): RegExp | null {
  if (!/^\[[!^]?(\w-\w)+\]$/.test(token) && !(afterWildcard && /^\[[!^]?\w+\]$/.test(token))) return null;
  const backwards = [...token.matchAll(/(\w)-(\w)/g)].some(([, from = '', to = '']) => from > to);
  return backwards ? null : new RegExp(token.replace('!', '^'));
}

function compileName(name: string): Name {
  const letters: (Letter | Star)[] = [];
  for (const [token] of name.matchAll(/\*+|\[[!^]?[\w-]+\]|./gs)) {
    const oneOf = token === '?' ? /./s : characterClass(token, letters.includes(STAR));
    if (token.startsWith('*')) letters.push(STAR);
    else if (oneOf) letters.push(oneOf);
    else letters.push(...token);
  }
  return letters.every((letter) => typeof letter === 'string') ? name : letters;
}

export function compileGlob(pattern: string): Glob {
  const parts = pattern.split('/').flatMap((part) => (/^\*\*[^*]/.test(part) ? ['**', part.slice(1)] : part));
  // A final `**` is what lies inside the folder, not a file of the folder's name.
  if (parts.at(-1) === '**') parts.push('*');
  const names = parts.map((part) => (part === '**' ? STAR : compileName(part)));
  const spelled = names.map((name) => {
    if (name === STAR) return '\0';
    return `${[...name].map((letter) => (typeof letter === 'string' ? letter : '\0')).join('')}/`;
  });
  const literals = spelled.join('').slice(0, -1).split(/\0+/);
  return { names, literals, head: literals[0] ?? '', tail: literals.at(-1) ?? '' };
}

/** A real path, in which no character is special. */
export function literalGlob(path: string): Glob {
  return { names: path.split('/'), literals: [path], head: path, tail: path };
}

export const isLiteral = (glob: Glob): boolean => glob.literals.length === 1;

type Sequence<T> = ArrayLike<T | Star>;
type Meet<T> = (x: T, y: T) => boolean;

/** Only the last star is ever stretched, so no pattern can make this slow. */
function fits<T>(pattern: Sequence<T>, fixed: Sequence<T>, meet: Meet<T>): boolean {
  let [at, star, resume] = [0, -1, 0];
  for (let next = 0; next < fixed.length; ) {
    if (pattern[at] === STAR) [star, resume] = [at++, next];
    else if (at < pattern.length && meet(pattern[at] as T, fixed[next] as T)) [at, next] = [at + 1, next + 1];
    else if (star < 0) return false;
    else [at, next] = [star + 1, ++resume];
  }
  while (pattern[at] === STAR) at++;
  return at === pattern.length;
}

const hasStar = <T>(sequence: Sequence<T>): boolean => Array.isArray(sequence) && sequence.includes(STAR);

/** Whether one sequence fits both patterns. */
function sequencesMeet<T>(a: Sequence<T>, b: Sequence<T>, meet: Meet<T>): boolean {
  if (!hasStar(b)) return fits(a, b, meet);
  if (!hasStar(a)) return fits(b, a, meet);
  // Each pattern's stars can take in the other's middle, so only the two ends can disagree.
  for (let i = 0; a[i] !== STAR && b[i] !== STAR; i++) if (!meet(a[i] as T, b[i] as T)) return false;
  for (let i = a.length - 1, j = b.length - 1; a[i] !== STAR && b[j] !== STAR; i--, j--) {
    if (!meet(a[i] as T, b[j] as T)) return false;
  }
  return true;
}

function lettersMeet(x: Letter, y: Letter): boolean {
  if (typeof x === 'string') return typeof y === 'string' ? x === y : y.test(x);
  return typeof y === 'string' ? x.test(y) : ASCII.some((letter) => x.test(letter) && y.test(letter));
}

function namesMeet(x: Name, y: Name): boolean {
  return typeof x === 'string' && typeof y === 'string' ? x === y : sequencesMeet<Letter>(x, y, lettersMeet);
}

/** Whether some path, real or not yet, fits both globs. */
export function globsMeet(a: Glob, b: Glob): boolean {
  // Most pairs differ at one end, which is far cheaper to see.
  if (!a.head.startsWith(b.head) && !b.head.startsWith(a.head)) return false;
  if (!a.tail.endsWith(b.tail) && !b.tail.endsWith(a.tail)) return false;
  return sequencesMeet(a.names, b.names, namesMeet);
}
