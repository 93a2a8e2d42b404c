import type { MergeResult } from '../../activities/types.js';
import type { Landed } from '../../domain/row/delivery.js';
import { someFiles } from '../../domain/task/evidence.js';
import type { QueueGrant } from '../../domain/wave/landing/manifest.js';
import type { Car, Rider } from '../../domain/wave/landing/train.js';
import { causeOf } from '../common/activities.js';
import { answerHindrance, countTry, judgedOf } from './landing.js';
import { grant, type QueueRun, release } from './queue-run.js';

// The last step of a landing, and the only one during which its rows take no decision.

/** A person may have paused the wave since the batch was checked, since the PR before this one, or during an outage. */
function mergePart(queue: QueueRun, cars: Car[], part: Car[], onto: string): Promise<MergeResult> {
  const { commit, tree } = part.at(-1) as Car;
  const checked = { onto: queue.tip, commit: cars.at(-1)?.commit ?? queue.tip };
  return queue.call(`Merge ${someFiles(part.map(({ rider }) => rider.row))}`, async (a) => {
    const riders = part.flatMap(({ rider }) => {
      const now = queue.latestOf(rider);
      return now?.boarded && now.head === rider.head ? now : [];
    });
    if (riders.length < part.length) return { kind: 'early', why: 'A row of its batch kept changing.' };
    return a.merge({ job: queue.job(), checked, onto, commit, tree, passengers: riders.map(judgedOf) });
  });
}

function answer(queue: QueueRun, riders: Rider[], merged: Exclude<MergeResult, { kind: 'landed' }>): QueueGrant[] {
  const [first] = riders as [Rider];
  switch (merged.kind) {
    case 'hindered':
      return riders.filter(({ row }) => row === merged.row).map((rider) => answerHindrance(rider, merged.obstacle));
    case 'behind':
      return countTry(queue, [first]) ?? [grant(first, { for: 'restack' })];
    case 'stale':
      return countTry(queue, riders) ?? [];
    case 'early':
      return countTry(queue, riders, merged.why) ?? [];
  }
}

async function merge(queue: QueueRun, cars: Car[]): Promise<QueueGrant[]> {
  const { base, forge } = queue.terms;
  const grants: QueueGrant[] = [];
  let onto = queue.tip;
  queue.show(null);

  // A forge merges one PR at a time. Elsewhere the whole batch is one move of the branch.
  for (const part of forge ? cars.map((car) => [car]) : [cars]) {
    const { row } = (part[0] as Car).rider;
    const landed = grants.length;
    const merged = await mergePart(queue, cars, part, onto).catch((error): MergeResult => {
      if (!landed) throw error;
      return { kind: 'hindered', row, obstacle: { kind: 'failed', cause: causeOf(error) } };
    });
    if (merged.kind !== 'landed') {
      const cause = merged.kind === 'stale' ? `${base} moved` : `${row} was not merged`;
      if (landed) queue.unchecked = `Only ${landed} of a batch of ${cars.length} landed, since ${cause}.`;
      return [
        ...grants,
        ...answer(
          queue,
          cars.slice(landed).map(({ rider }) => queue.latestOf(rider) ?? rider),
          merged,
        ),
      ];
    }
    grants.push(
      ...part.map((car, index) => grant(car.rider, { for: 'landed', landed: merged.landed[index] as Landed })),
    );
    onto = merged.landed.at(-1)?.commit ?? onto;
    if (merged.asChecked) queue.explained = onto;
    else queue.unchecked = `${someFiles(cars.map((car) => car.rider.row))} landed over other commits on ${base}.`;
  }
  return grants;
}

/** Merges the batch that has boarded. Any row that does not land is let go, and the next pass begins again with it. */
export async function mergeBoarded(queue: QueueRun): Promise<QueueGrant[]> {
  const { cleared } = queue.memory;
  queue.memory.cleared = [];
  const isWhole = cleared.every(({ rider }) =>
    queue.riders.some(({ row, boarded, wanted }) => row === rider.row && boarded && wanted),
  );
  const grants = cleared.length && isWhole ? await merge(queue, cleared) : [];
  return [...grants, ...release(queue.riders.filter(({ row }) => !grants.some((given) => given.row === row)))];
}
