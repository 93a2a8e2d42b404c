import type { Project } from '../../adapters/project/project.js';
import { isClearingUp } from '../../domain/wave/control.js';
import { updateOf } from '../../domain/wave/row-update.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { readSpine } from '../../history/journals/spine.js';
import { poll } from '../session/poll.js';
import { RECEIPT_SECONDS } from '../session/requests.js';
import { withSession } from '../session/service.js';

/** The rows of a batch hear one by one that they have landed, so an unread signal may say just that. */
const isAboutToRest = ({ record, unhandledSignals, terminated }: SpineRow): boolean =>
  !terminated && (isClearingUp(updateOf(record)) || (unhandledSignals && record.delivery !== null));

/** The wave once its landed rows have cleared up, or as it is when they have had their time. */
export async function afterClearingUp(project: Project, found: Spine): Promise<Spine> {
  if (!found.rows.some(isAboutToRest)) return found;
  return withSession(project, { need: 'worker' }, async ({ client }) => {
    let spine = found;
    await poll(RECEIPT_SECONDS, async () => {
      spine = (await readSpine(client, project.name, found.wave.name)) ?? spine;
      return !spine.rows.some(isAboutToRest);
    });
    return spine;
  });
}
