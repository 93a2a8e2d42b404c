// Which machine a row runs on, where there are several.

import { activitiesOn, isUnclaimed } from '../common/activities.js';
import { callOn, HOST_PATIENCE, patiently } from './calls.js';
import type { RowRun } from './row-run.js';

/** Rows take the hosts in turn, by their `mergeIndex`, passing over any that does not answer. */
async function chooseHost(row: RowRun, mergeIndex: number): Promise<string> {
  const { home } = row.wave;
  if (row.recipe.staysHome) return home;
  const shared = await row.onHome('Look for other hosts', (a) => a.sharedHosts());
  const hosts = [home, ...shared.filter((host) => host !== home)];
  for (let turn = mergeIndex; ; turn++) {
    const host = hosts[turn % hosts.length] ?? home;
    if (host === home) return home;
    try {
      return await activitiesOn(host, `Offer it to ${host}`, { scheduleToStartTimeout: HOST_PATIENCE }).pickHost();
    } catch (error) {
      if (!isUnclaimed(error)) throw error;
    }
  }
}

export function fetchWork(row: RowRun, host: string): Promise<void> {
  const request = { job: row.job, base: row.settings.defaultBranch };
  return patiently(row, () => callOn(row, host, "Fetch the other rows' commits", (a) => a.fetchWork(request)));
}

/** Chooses a host for a row that has none, and fetches the commits that the row needs there. */
export async function ensureHost(row: RowRun): Promise<void> {
  const { host: placed, checkout, delivery, phase } = row.record;
  if (placed || !row.settings.pushes || phase.is === 'landed') return;
  const { mergeIndex = 0, bases = [] } = row.slot.workTurn ?? {};
  const host = await chooseHost(row, mergeIndex);
  if (checkout && delivery) {
    const request = row.delivered({ ...checkout, head: delivery.head });
    await patiently(row, () => callOn(row, host, 'Fetch its branch', (a) => a.adoptBranch(request)));
  } else if (host !== row.wave.home || bases.length > 0) await fetchWork(row, host);
  row.write({ type: 'placed', host });
}
