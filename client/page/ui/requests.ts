// Where the page's data comes from: the server of `wave open`, or the report's own file.
import { useEffect, useState } from 'preact/hooks';
import type { PageAction } from '../actions.js';

const embedded = document.getElementById('frozen')?.textContent;
const frozen: Record<string, unknown> | null = embedded ? JSON.parse(embedded) : null;
export const isLive = frozen === null;

const HIDDEN_MS = 5000;
const UNREACHABLE = 'The page has lost its server. If `wave open` has ended, run it again.';

export interface Fetched<Value> {
  value?: Value;
  error?: string;
}

/** For each value that is polled, a function that reads it again at once. */
const refreshers = new Set<() => Promise<void>>();

async function ask(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => null);
  if (!response || response.status === 403) throw new Error(UNREACHABLE);
  if (response.status >= 400) throw new Error((await response.json()).error);
  return response;
}

export async function post(path: string, body: object, keepalive = false): Promise<{ did?: string }> {
  return (await ask(path, { method: 'POST', body: JSON.stringify(body), keepalive })).json();
}

/** The value at an address, read again `every` so many milliseconds. The last value stays while the server is away. */
export function useFetched<Value>(path: string | null, every = 0): Fetched<Value> {
  const [state, setState] = useState<Fetched<Value> & { path?: string }>({});
  useEffect(() => {
    if (frozen || path === null) return;
    let [etag, turn, isOver] = ['', 0, false];
    let timer: ReturnType<typeof setTimeout> | undefined;
    let latest: Fetched<Value> = {};
    const read = async (): Promise<void> => {
      clearTimeout(timer);
      const own = ++turn;
      const next = await ask(path, { headers: { 'if-none-match': etag } })
        .then(async (response) => ({
          value: response.status === 304 ? latest.value : ((await response.json()) as Value),
          tag: response.headers.get('etag') ?? '',
          error: undefined,
        }))
        .catch((error: Error) => ({ value: latest.value, tag: etag, error: error.message }));
      // A later reading has begun, and this one must not undo it.
      if (isOver || own !== turn) return;
      if (next.value !== latest.value || next.error !== latest.error) setState({ ...next, path });
      [latest, etag] = [next, next.tag];
      if (every || next.error) timer = setTimeout(read, document.hidden || !every ? Math.max(every, HIDDEN_MS) : every);
    };
    void read();
    if (every) refreshers.add(read);
    return () => {
      isOver = true;
      clearTimeout(timer);
      refreshers.delete(read);
    };
  }, [path, every]);
  if (frozen && path !== null)
    return path in frozen ? { value: frozen[path] as Value } : { error: 'The report does not hold this.' };
  return state.path === path ? state : {};
}

const refresh = (): Promise<unknown> => Promise.all([...refreshers].map((read) => read()));
document.addEventListener('visibilitychange', () => document.hidden || refresh());

export interface ActionState {
  /** Resolves to whether the server carried the request out. */
  run: (request: PageAction | 'worker') => Promise<boolean>;
  busy: boolean;
  refusal: string | null;
}

/** Sends a button's request. Success is announced page-wide, as the button may be gone by then. A refusal stays by it. */
export function useAction(): ActionState {
  const [{ busy, refusal }, setState] = useState<Omit<ActionState, 'run'>>({ busy: false, refusal: null });
  const run = async (request: PageAction | 'worker'): Promise<boolean> => {
    if (busy) return false;
    setState({ busy: true, refusal: null });
    try {
      const { did } = await (request === 'worker' ? post(request, {}) : post('act', request));
      await refresh();
      dispatchEvent(new CustomEvent('did', { detail: did }));
      setState({ busy: false, refusal: null });
      return true;
    } catch (error) {
      // The request may have been refused because what is on the screen is out of date.
      void refresh();
      setState({ busy: false, refusal: (error as Error).message });
      return false;
    }
  };
  return { run, busy, refusal };
}

/** State that outlasts a move to another row, and a reload, in this tab alone. */
export function useSessionState<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState<Value>(
    () => (isLive && JSON.parse(sessionStorage.getItem(key) ?? 'null')) || initial,
  );
  const keep = (next: Value): void => {
    if (isLive) sessionStorage.setItem(key, JSON.stringify(next));
    setValue(next);
  };
  return [value, keep];
}
