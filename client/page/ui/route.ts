import { useEffect, useState } from 'preact/hooks';

export interface Route {
  wave?: string;
  row?: string;
}

export const linkTo = (...names: string[]): string => `#/${names.map(encodeURIComponent).join('/')}`;

function current(): Route {
  // Waves and rows have names that need no decoding.
  const [wave, row] = location.hash.split('/').slice(1);
  return { wave: wave || undefined, row: row || undefined };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = (): void => setRoute(current());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}
