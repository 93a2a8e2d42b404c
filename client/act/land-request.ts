import { judgeShown, namedBy } from '../../domain/wave/landing/requests.js';
import type { LandControl } from '../../domain/wave/signals.js';
import { boardOf, candidatesOf, type Spine } from '../../domain/wave/spine.js';
import { refuseIf } from '../session/requests.js';

/** The request, with the commits that its yes is for. The wave may not have heard of the latest of them yet. */
export function withCommits(spine: Spine, request: LandControl): LandControl {
  const board = boardOf(spine);
  const candidates = candidatesOf(spine, board);
  const { shown, seen } = request;
  if (!shown) return { ...request, seen: seen ?? candidates.agree(namedBy(request, board)).seen };
  refuseIf(judgeShown(shown, board, candidates));
  return { ...request, rows: Object.keys(shown) };
}
