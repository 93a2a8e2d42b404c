import { waveId } from '../../../domain/base/ids.js';
import { reportWave } from '../../page/report.js';
import { serveWebUi } from '../../web-ui/server.js';
import { type CommandOutcome, defineCommand } from '../command.js';
import { countFlag, flag } from '../flags.js';
import { showPage } from '../show-page.js';
import { interruptible, progress, projectWithWaves, terminal } from '../terminal.js';

/** The outcome of a command that has printed its address, as its one JSON value, while it served. */
const ALREADY_PRINTED: CommandOutcome = { json: undefined, text: '' };

export const openCommand = defineCommand({
  usage: 'open [name]',
  flags: [countFlag('--port <n>', 'serve it on this port'), flag('--no-browser', 'only print its address')],
  async run([name], flags) {
    await showPage(await projectWithWaves(), name, flags);
    return ALREADY_PRINTED;
  },
});

export const uiCommand = defineCommand({
  usage: 'ui [name]',
  async run([name], { json }) {
    const project = await projectWithWaves();
    const ids = name
      ? `the workflow ${waveId(project.name, name)}`
      : `workflows that start with ${waveId(project.name, '')}`;
    const onReady = (url: string | null): void => {
      const text = url ?? `This Temporal server is not Wave's own. In its Web UI, look for ${ids}.`;
      terminal().stdout.write(`${json ? JSON.stringify({ url }) : text}\n`);
      if (url) progress('Whoever has this address can decide as you. Ctrl-C closes the Web UI; waves go on.');
    };
    await interruptible((signal) => serveWebUi(project, { name, signal, onReady, progress }));
    return ALREADY_PRINTED;
  },
});

export const reportCommand = defineCommand({
  usage: 'report [name]',
  flags: [flag('--out <file>', 'where to write it')],
  async run([name], flags) {
    const report = await reportWave(await projectWithWaves(), name, flags);
    return { json: report, text: report.path };
  },
});
