import { serveInForeground } from '../../session/service.js';
import type { Outcome } from '../command.js';
import { currentProject, progress } from '../terminal.js';

export async function run(): Promise<Outcome> {
  await serveInForeground(await currentProject(), progress);
  return { json: { stopped: true }, text: 'The Temporal worker has stopped.' };
}
