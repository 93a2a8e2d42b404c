import { useLayoutEffect } from 'preact/hooks';

/** Single keys, except while the person is typing. */
export function useKeys(keys: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const target = event.target as HTMLElement;
      if (event.metaKey || event.ctrlKey || event.altKey || event.defaultPrevented) return;
      if (target.matches('input, textarea, select')) return void (event.key === 'Escape' && target.blur());
      if (!keys[event.key]) return;
      event.preventDefault();
      keys[event.key]?.();
    };
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  });
}

export const isSubmitKey = ({ key, metaKey, ctrlKey }: KeyboardEvent): boolean =>
  key === 'Enter' && (metaKey || ctrlKey);
