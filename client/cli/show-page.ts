import type { Project } from '../../adapters/project/project.js';
import { openInBrowser } from '../page/browser.js';
import { servePage } from '../page/server.js';
import { interruptible, progress, terminal } from './terminal.js';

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
