// Rule 5. No row stops, and no command fails, for a failure that did not happen, and no question is asked twice.
// moments.ts sees that every run settles.

import type { World } from '../world.js';

function hasCause({ chronicle, cast }: World, id: string, { reason, question }, at: number) {
  const role = cast.rows[id];
  const happened = (kinds: string | string[], row?: string) => chronicle.all(kinds, row).filter((one) => one.at < at);
  const did = (name: RegExp) => happened('action').filter((one) => name.test(one.name));
  const failures = happened('check-failed').length;
  const causes = {
    'worker-question': role.first === 'question',
    'public-api-approval-required': role.api,
    'review-unreliable': happened('missed-defect').length,
    'protected-change': role.guards,
    taken: did(/^take/).some(({ row }) => row === id),
    'ci-failed': happened('ci-failed', id).length,
    'changes-requested-on-pr': happened('changes-requested', id).length,
    'pr-closed': happened('pr-closed', id).length,
    'pr-retargeted': happened('retargeted', id).length,
    'head-moved': happened('committed', id).length,
    'blocker-changed': did(/^(tell|revise|retry|reReview|park|take|reply|commandOnLine|pushToBranch)/).some(
      ({ row }) => row !== id,
    ),
    'landing-failed': happened('worked', id).filter(({ adapts }) => adapts).length >= 3,
    're-dispatch-cap-exhausted': failures > 0 || role.first?.startsWith('changes') || happened('refuted', id).length,
    'worker-failed': role.first === 'blocked',
    'worker-stalled': role.first === 'stall',
    'secret-found': role.first === 'secret',
    'possible-secret': role.first === 'sample',
    'default-branch-moved': role.first === 'trespass',
    placeholder: did(/Placeholder/).length,
    'unusual-file': role.first === 'link',
    'reviewer-questions-blocking': role.first === 'reviewer-question',
    'reviewer-failed': role.first === 'no-verdict',
    'step-failed':
      (/checkout|rebase/i.test(question) && happened('checkout-busy').length) ||
      (/closed/.test(question) && happened('pr-closed').length),
  };
  return causes[reason];
}

/** What people do to a row that neither answers its question nor changes its work. */
const ASIDES = ['commentOnLine', 'approveOnForge', 'failCi', 'openPage', 'land', 'landFromPage', 'dirtyCheckout'];

/** An answer names its stop, so a question that is asked anew loses an answer that is on its way. */
function* askedTwice({ chronicle }: World) {
  const looks = chronicle.all('looked');
  for (const [index, now] of looks.slice(1).entries()) {
    const before = looks[index];
    for (const { id, head, stop } of now.status.rows) {
      const earlier = before.status.rows.find((row) => row.id === id);
      const isRepeated = stop && earlier?.head === head && earlier.stop?.question === stop.question;
      // A command on the forge is read some time after it was written.
      const isAnswered = chronicle
        .all('action', id)
        .some(
          ({ name, at }) => !ASIDES.includes(name) && at < now.at && (at > before.at || /^reply|^command/.test(name)),
        );
      if (isRepeated && earlier.stop.id !== stop.id && !isAnswered)
        yield ['asked-twice', `${id} asked again, though nothing had changed: ${stop.question}`];
    }
  }
}

export function* causes(world: World) {
  const { chronicle, forge } = world;
  for (const { status, at } of chronicle.all('looked')) {
    if (status.fault) yield ['fault', status.fault];
    for (const { id, stop } of status.rows)
      if (stop && !hasCause(world, id, stop, at)) yield [`needless-${stop.reason}`, `${id} stopped: ${stop.question}`];
  }
  for (const { words, exitCode, said } of chronicle.all('command'))
    if (exitCode === 1) yield [`${words[0]}-failed`, `wave ${words.join(' ')} failed: ${said}`];
  yield* askedTwice(world);
  for (const fault of forge?.wire.faults ?? []) yield ['bad-request', fault];
}
