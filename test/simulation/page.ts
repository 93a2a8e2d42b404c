// The review page's server, without the browser.

import { openProject } from '../../adapters/project/project.js';
import { act } from '../../client/page/actions.js';
import { answerQuery, type PageContext } from '../../client/page/queries.js';
import { WaveReader } from '../../client/page/reader.js';
import { withSession } from '../../client/session/service.js';
import { UsageError } from '../../domain/base/errors.js';
import { WAVE, type World } from './world.js';

async function onPage<T>({ box }: World, use: (served: PageContext) => Promise<T>) {
  const project = await openProject(box.root);
  return withSession(project, { need: 'server' }, async (session) => {
    const reader = new WaveReader(project, session, WAVE);
    return use({ project, session, reader }).finally(() => reader.stop());
  });
}

export const openRowPage = (world: World, row: string) =>
  onPage(world, (served) => answerQuery(served, `row?wave=${WAVE}&row=${row}`));

/** Presses "Land this row". False if that is refused. */
export async function pressLand(world: World, { id, landable }) {
  const shown = Object.fromEntries(landable.map((row) => [row.id, row.head]));
  const note = (exitCode: number, said: string) =>
    world.chronicle.note({ is: 'command', words: ['(page) land', id], exitCode, said });
  try {
    note(0, (await onPage(world, (served) => act(served, { action: 'land', wave: WAVE, shown }))).did);
    return true;
  } catch (error) {
    note(error instanceof UsageError ? 2 : 1, error.message);
    return false;
  }
}
