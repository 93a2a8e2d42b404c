import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Project } from '../../adapters/project/project.js';
import { waveHome } from '../../adapters/system/home.js';
import { servePage } from '../page/server.js';
import { interruptible, progress, terminal } from './terminal.js';

/**
 * Opens the address in the user's browser, if there is one. The address holds a token, and any user can list a
 * program's arguments, so the browser is given a private file that redirects there. Returns a function that removes
 * the file.
 */
function openInBrowser(url: string): () => void {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  // With no display, xdg-open would start a text browser.
  const ofSystem = process.platform === 'darwin' ? 'open' : (DISPLAY || WAYLAND_DISPLAY) && 'xdg-open';
  const program = BROWSER || ofSystem;
  if (!program) return () => {};
  mkdirSync(waveHome(), { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(waveHome(), 'browser-'));
  const file = join(folder, 'wave.html');
  writeFileSync(file, `<!doctype html><meta http-equiv="refresh" content="0; url=${url}">\n`, { mode: 0o600 });
  spawn(program, [pathToFileURL(file).href], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
  return () => rmSync(folder, { recursive: true, force: true });
}

/** Serves the review page until Ctrl-C. The address is printed at once, since a script needs it while the page is served. */
export function showPage(
  project: Project,
  name: string | undefined,
  { port, browser, json }: { port?: number; browser?: boolean; json?: boolean } = {},
): Promise<void> {
  let forget = (): void => {};
  const onReady = (url: string): void => {
    if (browser !== false) forget = openInBrowser(url);
    terminal().stdout.write(`${json ? JSON.stringify({ url }) : url}\n`);
    progress('Whoever has this address can decide as you. Ctrl-C closes the page; waves go on.');
  };
  return interruptible((signal) => servePage(project, { name, port, signal, onReady, progress })).finally(() =>
    forget(),
  );
}
