import { checkFailures, someFiles } from '../task/evidence.js';
import type { Fit, Obstacle } from './delivery.js';
import type { RowEntry } from './entries.js';
import type { ForgeEvent, LandingNews } from './forge-events.js';
import type { RowRecord } from './record.js';
import { type Position, type Route, stopAt } from './routes.js';
import type { CoreStopReason } from './stops.js';

function revise({ autoRevisions }: Position, reason: CoreStopReason, finding: string, trusted = true): Route {
  return trusted && autoRevisions > 0 ? { to: 'revise', findings: [finding] } : stopAt(reason, finding, [finding]);
}

const MOST_ADAPTATIONS = 3;

function sendBack({ freeRounds }: Position, findings: string[], fit: Fit | undefined): Route {
  const route: Route =
    freeRounds >= MOST_ADAPTATIONS
      ? stopAt('landing-failed', findings.join('\n'), findings)
      : { to: 'send-back', findings };
  return { ...route, ...(fit && { fit }) };
}

const opponents = (fit: Fit | undefined): string =>
  fit?.against.length ? someFiles(fit.against) : 'the default branch';

function conflictFindings({ files, numbers = [], fit }: Extract<Obstacle, { kind: 'conflict' }>): string[] {
  const advice = 'Give each of its own files the next free number, and mend whatever names or orders them.';
  return [
    ...(files.length ? [`It conflicts with ${opponents(fit)} in ${someFiles(files)}.`] : []),
    ...(numbers.length
      ? [[`Merged with ${opponents(fit)}, it repeats a number.`, ...numbers.map(({ text }) => text), advice].join(' ')]
      : []),
  ];
}

export function routeForgeEvent(
  position: Position,
  event: Exclude<ForgeEvent, { kind: 'merged' | 'commented' } | LandingNews>,
): Route {
  switch (event.kind) {
    case 'closed':
      return stopAt('pr-closed', 'Its PR was closed without a merge. A retry opens it again.');
    case 'retargeted':
      return stopAt(
        'pr-retargeted',
        event.merged
          ? `Someone merged its PR into ${event.base}, so ${event.wanted} does not have it. A retry opens a PR for ${event.wanted}.`
          : `Someone pointed its PR at ${event.base}, but it was checked for ${event.wanted}. A retry points it back.`,
      );
    case 'pushed':
      return routeObstacle(position, { kind: 'head-moved', found: event.head }, event.reviewed);
    case 'ci-failed':
      return revise(position, 'ci-failed', `CI failed on its PR:\n${event.text}`);
    case 'changes-requested':
      return revise(
        position,
        'changes-requested-on-pr',
        `Changes were requested on its PR by ${event.text}`,
        event.trusted,
      );
  }
}

export function routeObstacle(position: Position, obstacle: Obstacle, head: string): Route {
  switch (obstacle.kind) {
    case 'head-moved':
      return stopAt('head-moved', `Its branch is at ${obstacle.found}, but the reviewed commit is ${head}.`);
    case 'conflict':
      return sendBack(position, conflictFindings(obstacle), obstacle.fit);
    case 'merge-check':
      return sendBack(
        position,
        [`Merged with ${opponents(obstacle.fit)}, it fails.`, ...checkFailures(obstacle.checks)],
        obstacle.fit,
      );
    case 'objection':
      return routeForgeEvent(position, obstacle.event);
    case 'failed':
      return stopAt('step-failed', obstacle.cause);
    case 'ci-failed':
      return routeForgeEvent(position, { key: '', kind: 'ci-failed', text: obstacle.excerpt });
  }
}

/** The entry for news about a landing. Such news needs no agent: the row stays delivered, with or without a hold. */
export function entryOnNews({ landing }: RowRecord, news: LandingNews): RowEntry {
  if (news.kind === 'opposed') return { type: 'turn-ended', held: news.why, basis: news.basis };
  if (news.kind !== 'ejected') return { type: 'turn-ended', held: null };
  const held = `The merge queue put it out: ${news.text}. Land it again, or tell its Worker.`;
  return { type: 'turn-ended', held, under: landing.held?.under };
}
