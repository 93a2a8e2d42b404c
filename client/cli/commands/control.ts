import { resumeCommands } from '../../../domain/views/status.js';
import type { Control } from '../../../domain/wave/signals.js';
import { control } from '../../act/control.js';
import { waveStatus } from '../../read/status.js';
import type { Call, Outcome } from '../command.js';
import { sentOutcome } from '../outcomes.js';
import { currentProject } from '../terminal.js';

const EFFECTS = {
  pause: { effect: 'Paused: running agents finish, and no new one starts.', next: 'resume' },
  resume: { effect: 'Resumed.', next: 'wait' },
  cancel: { effect: 'Cancelled: what was unfinished is parked, with its work saved.', next: 'status' },
};

export async function run({ command, args: [name], options }: Call): Promise<Outcome> {
  const project = await currentProject();
  const sent = await control(project, name, { ...options, action: command } as Control);
  if (command === 'resume' && sent.applied && (await waveStatus(project, sent.wave)).halted === 'budget')
    return sentOutcome(sent, 'Its budget is still spent, so no agent starts.', ...resumeCommands(sent.wave, 'budget'));
  const { effect, next } = EFFECTS[command as keyof typeof EFFECTS];
  return sentOutcome(sent, effect, `wave ${next} ${sent.wave}`);
}
