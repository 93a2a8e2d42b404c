// What the page hears from the browser: events, keys, and the route in the address's hash.
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Calls the latest `listener` for as long as the component is on the page. */
export function useEvent<Heard extends Event>(
  type: string,
  listener: (event: Heard) => void,
  target: EventTarget = window,
): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const hear = (event: Event): void => latest.current(event as Heard);
    target.addEventListener(type, hear);
    return () => target.removeEventListener(type, hear);
  }, []);
}

/** Binds single keys, except while the person is typing. */
export function useKeys(keys: Record<string, () => void>): void {
  useEvent('keydown', (event: KeyboardEvent) => {
    const target = event.target as HTMLElement;
    if (event.metaKey || event.ctrlKey || event.altKey || event.defaultPrevented) return;
    if (target.matches('input, textarea, select')) return void (event.key === 'Escape' && target.blur());
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  });
}

export const isSubmitKey = ({ key, metaKey, ctrlKey }: KeyboardEvent): boolean =>
  key === 'Enter' && (metaKey || ctrlKey);

export const linkTo = (...names: string[]): string => `#/${names.map(encodeURIComponent).join('/')}`;

/** The wave and the row in the address. Their names need no decoding. */
export function useRoute(): { wave?: string; row?: string } {
  const [hash, setHash] = useState(location.hash);
  useEvent('hashchange', () => setHash(location.hash));
  const [wave, row] = hash.split('/').slice(1);
  return { wave: wave || undefined, row: row || undefined };
}
