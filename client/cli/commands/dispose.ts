import { UsageError } from '../../../domain/base/errors.js';
import { dispose } from '../../act/dispose.js';
import { fileFollowUp } from '../../act/follow-ups.js';
import { defineCommand } from '../command.js';
import { flag } from '../flags.js';
import { wordsOf } from '../rows.js';
import { projectWithWaves } from '../terminal.js';

const USAGE = 'wave dispose [WAVE] REF DISPOSITION, or wave dispose [WAVE] --all DISPOSITION';

export const disposeCommand = defineCommand({
  usage: 'dispose [name] [ref] [disposition]',
  flags: [flag('--all', 'settle every open one: wave dispose NAME --all DISPOSITION')],
  async run(args, { all }) {
    const [disposition, ...before] = wordsOf(args).toReversed();
    const [ref, name, extra] = all ? [null, ...before] : before;
    if (!disposition || ref === undefined || extra) throw new UsageError(`Write: ${USAGE}`);
    const project = await projectWithWaves();
    const [, row, number] = (disposition === 'filed' && /^(.+)\.f(\d+)$/i.exec(ref ?? '')) || [];
    const settled = row
      ? [await fileFollowUp(project, name ?? undefined, row, Number(number))]
      : await dispose(project, name ?? undefined, ref, disposition);
    return {
      json: settled,
      text: settled.map((item) => `${item.ref}: ${item.disposition}`).join('\n') || 'No disclosure is open.',
    };
  },
});
