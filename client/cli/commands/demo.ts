import type { Project } from '../../../adapters/project/project.js';
import { blocks } from '../../../domain/markdown.js';
import { roomFolder } from '../../../domain/room/input.js';
import { shellWord } from '../../../domain/text.js';
import { awaitedAction } from '../../../domain/wave/status.js';
import { closeWave } from '../../closing.js';
import { control, decide, dispose } from '../../deciding.js';
import { runRoom } from '../../series/room.js';
import { createDemo, DEMO_ROOM, DEMO_WAVE, restDemo } from '../../setup/demo.js';
import { startWave } from '../../start/wave.js';
import { type Status, waveStatus } from '../../watching.js';
import type { Call, Outcome } from '../command.js';
import type { Followed } from '../live.js';
import { settledOutcome } from '../outcomes.js';
import { hints } from '../render/columns.js';
import { heading } from '../render/status.js';
import { followWave, stated } from '../starting.js';
import { confirm, isInteractive, progress } from '../terminal.js';

/** With no terminal, the demo stops at the question and prints its command. */
async function agreed(question: string, yes: boolean | undefined): Promise<boolean> {
  if (yes) progress(`${question} Yes, by --yes.`);
  return yes || (isInteractive() && confirm(question));
}

/** Answers the approval and the hold. Returns whether the wave can go on. */
async function answerGates(project: Project, { rows }: Status, yes: boolean | undefined): Promise<boolean> {
  let answered = false;
  for (const row of rows) {
    const action = awaitedAction(row, rows);
    if (action !== 'approve' && action !== 'release') continue;
    const question = `${row.id}: ${row.stop?.question ?? `It waits ${row.hold?.why}. Is that done?`}`;
    if (!(await agreed(question, yes))) continue;
    await decide(project, DEMO_WAVE, row.id, { action, reason: 'Answered in the demo' });
    answered = true;
  }
  return answered;
}

async function runWave(project: Project, yes: boolean | undefined): Promise<Followed> {
  let ended = await followWave(project, DEMO_WAVE);
  while (ended.status.settled && (await answerGates(project, ended.status, yes)))
    ended = await followWave(project, DEMO_WAVE);
  if (ended.status.finished) progress(heading(ended.status));
  if (ended.status.finished && (await agreed('Land the rows on main, and close the wave?', yes))) {
    await control(project, DEMO_WAVE, { action: 'land' });
    ended = await followWave(project, DEMO_WAVE);
  }
  if (!ended.status.settled || !ended.status.rows.every(({ landed }) => landed)) return ended;
  await dispose(project, DEMO_WAVE, null, 'dropped:only a demo');
  return { ...ended, status: await waveStatus(project, await closeWave(project, DEMO_WAVE)) };
}

async function finish(project: Project, ended: Followed, tour: string[], fields: object = {}): Promise<Outcome> {
  if (ended.status.settled) await restDemo(project);
  const outcome = settledOutcome(ended);
  const text = blocks(outcome.text, hints([`cd ${shellWord(project.root)}`, ...tour], 'Look around:'));
  return { ...outcome, json: { ...ended.status, repo: project.root, ...fields }, text };
}

export async function run({
  options: { yes, executor, room },
}: Call<{ yes?: boolean; executor?: string; room?: boolean }>): Promise<Outcome> {
  const project = await createDemo(executor, room);
  progress(`The demo's project is in ${project.root}`);
  if (!executor)
    progress('Scripted agents stand in for the model. Temporal, git, the checks and the routing are real.\n');
  // Scripted agents cost nothing, so only real ones need a yes.
  await stated({ yes: yes || !executor }, (hooks) =>
    room
      ? runRoom(project, DEMO_ROOM, { ...hooks, executor })
      : startWave(project, { ...hooks, executor, file: `${project.root}/PLAN.md`, name: DEMO_WAVE }),
  );
  if (!room) {
    const tour = ['git log --oneline --graph', `wave spine ${DEMO_WAVE}`, `wave ui ${DEMO_WAVE}`];
    return finish(project, await runWave(project, yes), tour);
  }
  const ended = await followWave(project, DEMO_ROOM);
  const branch = ended.status.rows.find(({ role }) => role === 'delivery')?.branch ?? null;
  const folder = roomFolder(DEMO_ROOM);
  const tour = [`wave land ${DEMO_ROOM}`, `cat ${folder}/DECISIONS.md`, `wave start ${folder}/artifacts/PLAN.md`];
  return finish(project, ended, branch ? tour : [], { branch });
}
