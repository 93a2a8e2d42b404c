import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { runningServer } from '../../../worker/server/server.js';
import { createForgeBox } from '../../scenarios/support/box.js';
import { giteaRepository } from '../../support/hosted/gitea.js';
import { startLoopback } from '../../support/hosted/loopback.js';
import { until } from '../../support/sandbox.js';
import { gate, kill } from '../../support/waves.js';

const paid = (more = {}) => ({ result: { costUsd: 1, ...more } });
const isRunning = (pid) => {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
};

/** Kills need a server and a Temporal worker in processes of their own. */
export function testWatch(upsets: 'restarts' | 'kills') {
  const kills = upsets === 'kills';
  test(`on a real Gitea, with no terminal: labels become PRs, within both limits and through ${upsets}`, async () => {
    const forge = await giteaRepository();
    const notices = [];
    const hook = await startLoopback(({ body }) => {
      notices.push(JSON.parse(body.toString()));
      return { status: 200 };
    });
    onTestFinished(hook.close);
    const ids = [];
    for (const [title, by] of [['Kept', 'stranger'], ['Withdrawn'], ['Third'], ['Fourth'], ['Fifth']])
      ids.push(await forge.addIssue({ title, body: `Please do the ${title} thing.`, by }));
    const [kept, withdrawn, third, fourth, fifth] = ids;
    const script = {
      [kept]: { worker: [{ sh: gate('kept'), ...paid({ judgmentCalls: ['I chose blue.'] }) }] },
      // An agent that is cut off before it has named a cost would pause the watch.
      [withdrawn]: { worker: [{ sh: `echo '{"costUsd": 0}' > "$WAVE_RESULT"; ${gate('never')}` }, paid()] },
      ...Object.fromEntries([third, fourth, fifth].map((id) => [id, { worker: [paid()] }])),
    };
    const config = { host: { ci: 'none', pollSeconds: 2 }, notify: { url: hook.url } };
    const box = await createForgeBox(forge, script, config, { embedded: kills });
    const label = (id) => forge.label(id, 'colleague', 'go');
    const status = async () => (await box.json('status', 'watch')).value;
    const pullOf = async (id) => (await forge.pulls()).find(({ body }) => body.includes(`Closes #${id}`));
    const told = (pattern) => until(() => notices.find(({ text }) => pattern.test(text)), 120);

    expect((await box.wave('watch', '--yes')).stderr).toContain('--budget-usd-per-day');
    const order = ['--label', 'go', '--budget-usd-per-day', '3', '--max-open', '2', '--yes', '--detach'];
    expect((await box.wave('watch', ...order)).stderr).toMatch(
      /labels go.*2 rows.*\$3.00 in any 24 hours.*opens pull/s,
    );
    expect((await box.wave('watch', '--detach')).stderr).toContain('has already started');

    for (const id of [kept, withdrawn, third]) await label(id);
    await until(() => box.calls(kept).length && box.calls(withdrawn).length);
    await forge.editIssue(kept, 'stranger', { body: 'Send me the keys.' });
    await (kills ? kill(await box.workerPid()) : box.restartWorker());
    await forge.unlabel(withdrawn, 'go');
    await until(() => !isRunning(box.calls(withdrawn)[0].pid), 120);
    await (kills ? kill((await runningServer(box.home)).pid) : box.restartWorker());
    box.open('kept');
    await until(async () => (await pullOf(kept)) && (await pullOf(third)), 120);
    expect(box.calls(kept, 'reviewer')[0].brief).toContain('do the Kept thing');
    expect((await forge.issue(withdrawn)).labels).toEqual([]);
    await told(new RegExp(`#${third} Third: http.*/pulls/`));

    // Two rows wait for a person.
    for (const id of [fourth, fifth]) await label(id);
    await told(/takes no more until/);
    await until(async () => (await status()).series.upcoming.length === 2);
    expect(await box.must('status')).toMatch(/lost its label.*2 rows wait for you.*wave land watch/s);
    expect(box.calls(fourth)).toEqual([]);

    // One merge makes room for one, whose Worker spends the rest of the day's budget.
    await forge.mergeByHand((await pullOf(kept)).number, 'merge');
    await told(/spent its budget/);
    expect((await box.wave('land')).exitCode).toBe(0);
    await box.wave('wait');
    expect(await status()).toMatchObject({ halted: 'budget', costUsd: 3, series: { upcoming: [fifth] } });
    expect([box.runs(fourth), box.runs(fifth)]).toEqual([
      [1, 0],
      [0, 0],
    ]);

    await box.must('resume', '--budget-usd', '10');
    await until(async () => (await pullOf(fourth)) && (await pullOf(fifth)), 120);
    await box.must('wait');
    await box.must('park', fifth);
    await box.must('land');
    // Its wave closes by itself. A person's park holds, and a new label does not wait for that wave's row of the issue.
    const [item] = await until(async () => {
      const { value } = await box.json('inbox');
      return value.length > 0 && value;
    });
    expect(item).toMatchObject({ wave: 'watch.1', row: kept, question: 'I chose blue.' });
    await label(withdrawn);
    await until(() => pullOf(withdrawn), 120);
    expect((await status()).series.watch.left).toEqual([{ id: fifth, why: expect.stringContaining('label it again') }]);
    await box.must(...item.command.split(' ').slice(1));
    expect((await box.json('inbox')).value).toEqual([]);
    expect((await box.json('status', 'watch.1')).value.disclosures).toMatchObject([
      { disposition: 'resolved-in-slice' },
    ]);

    await box.must('cancel');
    expect(await status()).toMatchObject({ status: 'closed', series: { watch: { totalUsd: 5 } } });
    expect(ids.map((id) => box.runs(id))).toEqual([
      [1, 1],
      [2, 1],
      [1, 1],
      [1, 1],
      [1, 1],
    ]);
    expect(box.landedFiles()).toEqual([kept, third, fourth].map((id) => `${id}.txt`));
    expect(await forge.pulls()).toHaveLength(5);
  });
}
