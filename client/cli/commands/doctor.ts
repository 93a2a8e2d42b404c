import { blocks } from '../../../domain/base/markdown.js';
import { count } from '../../../domain/base/text.js';
import { currentCheckout } from '../../session/checkout.js';
import { diagnose } from '../../setup/doctor/diagnose.js';
import { defineCommand } from '../command.js';
import { flag } from '../flags.js';
import { renderFinding } from '../render/setup.js';
import { showingSteps } from '../steps.js';
import { interruptible } from '../terminal.js';

export const doctorCommand = defineCommand({
  usage: 'doctor',
  flags: [flag('--try', 'also run the set-up and the checks once in a fresh checkout, and time them')],
  async run(_, flags) {
    const dir = await currentCheckout().catch(() => process.cwd());
    const findings = await interruptible((signal) =>
      showingSteps('Checking', () => diagnose(dir, { try: flags.try, signal })),
    );
    const faults = findings.filter(({ status }) => status === 'fault').length;
    return {
      json: { ok: faults === 0, findings },
      text: blocks(
        findings.map(renderFinding).join('\n'),
        faults > 0 ? `${count(faults, 'fault')} to fix.` : 'No faults found.',
      ),
      exitCode: faults > 0 ? 1 : 0,
    };
  },
});
