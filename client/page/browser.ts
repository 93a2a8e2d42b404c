import { spawn } from 'node:child_process';

/** Tries the user's browser. Whoever calls this also prints the address, for a machine that has none. */
export function openInBrowser(url: string): void {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  // With no display, xdg-open would start a text browser.
  const ofSystem = process.platform === 'darwin' ? 'open' : (DISPLAY || WAYLAND_DISPLAY) && 'xdg-open';
  const program = BROWSER || ofSystem;
  if (!program) return;
  spawn(program, [url], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
