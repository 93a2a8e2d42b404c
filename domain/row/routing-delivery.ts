import type { ForgeEvent } from '../orders.js';
import type { Obstacle } from './delivery.js';
import { checkFailures, someFiles } from './evidence.js';
import type { Position, Route } from './routes.js';
import { stopAt } from './routes.js';
import type { StopReason } from './stops.js';

function revise({ autoRevisions }: Position, reason: StopReason, finding: string, trusted = true): Route {
  return trusted && autoRevisions > 0 ? { to: 'revise', findings: [finding] } : stopAt(reason, finding, [finding]);
}

function sendBack({ sentBack }: Position, findings: string[]): Route {
  return sentBack ? stopAt('landing-failed', findings.join('\n'), findings) : { to: 'send-back', findings };
}

export function routeForgeEvent(position: Position, event: Exclude<ForgeEvent, { kind: 'merged' }>): Route {
  switch (event.kind) {
    case 'closed':
      return stopAt('pr-closed', 'Its PR was closed without a merge. A retry opens it again.');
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
      return sendBack(position, [`It conflicts with the default branch in ${someFiles(obstacle.files)}.`]);
    case 'merge-check':
      return sendBack(position, ['Merged with the default branch, it fails.', ...checkFailures(obstacle.checks)]);
    case 'ci-failed':
      return routeForgeEvent(position, { key: '', kind: 'ci-failed', text: obstacle.excerpt });
  }
}
