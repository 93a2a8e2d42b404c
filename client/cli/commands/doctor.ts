import { blocks } from '../../../domain/base/markdown.js';
import { count } from '../../../domain/base/text.js';
import { diagnose } from '../../setup/doctor/diagnose.js';
import type { Call, Outcome } from '../command.js';
import { renderFinding } from '../render/findings.js';
import { interruptible, progress } from '../terminal.js';

export async function run({ options }: Call<{ try?: boolean }>): Promise<Outcome> {
  const findings = await interruptible((signal) => diagnose(process.cwd(), { try: options.try, progress, signal }));
  const faults = findings.filter(({ status }) => status === 'fault').length;
  return {
    json: { ok: faults === 0, findings },
    text: blocks(
      findings.map(renderFinding).join('\n'),
      faults > 0 ? `${count(faults, 'fault')} to fix.` : 'No faults found.',
    ),
    exitCode: faults > 0 ? 1 : 0,
  };
}
