import type { Project } from '../../../adapters/project/project.js';
import { openInBrowser } from '../../page/browser.js';
import { servePage } from '../../page/server.js';
import type { Call, Outcome } from '../command.js';
import { currentProject, interruptible, progress, terminal } from '../terminal.js';

interface Options {
  port?: number;
  browser?: boolean;
  json?: boolean;
}

/** Until Ctrl-C. The address is printed at once, since a script needs it while the page is served. */
export function showPage(
  project: Project,
  name: string | undefined,
  { port, browser, json }: Options = {},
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

export async function run({ args: [name], options }: Call<Options>): Promise<Outcome> {
  await showPage(await currentProject(), name, options);
  // The one JSON value has been printed.
  return { json: undefined, text: '' };
}
