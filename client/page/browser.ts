import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { waveHome } from '../../adapters/system/home.js';

/**
 * Opens the address in the user's browser, if there is one. The address holds a token, and any user can list a
 * program's arguments, so the browser is given a private file that redirects there. Returns a function that removes
 * the file.
 */
export function openInBrowser(url: string): () => void {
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
