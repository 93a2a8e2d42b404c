import { waveId } from '../../../domain/base/ids.js';
import { serveWebUi } from '../../web-ui/server.js';
import type { Call, Outcome } from '../command.js';
import { currentProject, interruptible, progress, terminal } from '../terminal.js';

/** Until Ctrl-C. The address is printed at once, since a script needs it while the Web UI is served. */
export async function run({ args: [name], options }: Call<{ json?: boolean }>): Promise<Outcome> {
  const project = await currentProject();
  const ids = name
    ? `the workflow ${waveId(project.name, name)}`
    : `workflows that start with ${waveId(project.name, '')}`;
  const onReady = (url: string | null): void => {
    const text = url ?? `This Temporal server is not Wave's own. In its Web UI, look for ${ids}.`;
    terminal().stdout.write(`${options.json ? JSON.stringify({ url }) : text}\n`);
    if (url) progress('Whoever has this address can decide as you. Ctrl-C closes the Web UI; waves go on.');
  };
  await interruptible((signal) => serveWebUi(project, { name, signal, onReady, progress }));
  // The one JSON value has been printed.
  return { json: undefined, text: '' };
}
