import { git } from '../../../adapters/git/git.js';
import type { Project } from '../../../adapters/project/project.js';
import { blocks } from '../../../domain/base/markdown.js';
import { shellWord } from '../../../domain/base/text.js';
import { roomFolder } from '../../../domain/series/room/input.js';
import { awaitedAction } from '../../../domain/views/status.js';
import { closeWave } from '../../act/close.js';
import { control } from '../../act/control.js';
import { decide } from '../../act/decide.js';
import { dispose } from '../../act/dispose.js';
import { trySandbox } from '../../preflight/sandbox.js';
import { type Status, waveStatus } from '../../read/status.js';
import { createDemo, DEMO_ROOM, DEMO_WAVE, stopDemoWorker } from '../../setup/demo.js';
import { runRoom } from '../../start/series/room.js';
import { startWave } from '../../start/wave.js';
import { type CommandOutcome, defineCommand } from '../command.js';
import { flag, NO_SANDBOX } from '../flags.js';
import { type Followed, followWave } from '../live.js';
import { settledOutcome } from '../outcomes.js';
import { hints, indented } from '../render/columns.js';
import { heading, renderStatus } from '../render/status.js';
import { showPage } from '../show-page.js';
import { startConfirmed } from '../starting.js';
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

/** Prints how the demo ended, and offers the review page to a person at a terminal. */
async function finish(
  project: Project,
  ended: Followed,
  options: { yes?: boolean; json?: boolean },
  text: string,
  fields: object = {},
): Promise<CommandOutcome> {
  if (ended.status.settled) await stopDemoWorker(project);
  const outcome = { ...settledOutcome(ended), json: { ...ended.status, repo: project.root, ...fields }, text };
  if (options.yes || options.json || ended.interrupted || !isInteractive()) return outcome;
  progress(text);
  if (await confirm('Open the review page in your browser?')) await showPage(project, ended.status.name);
  return { ...outcome, text: '' };
}

/** What the room decided, from the branch that it delivered. */
async function designOf({ root }: Project, branch: string): Promise<string> {
  const read = (file: string): Promise<string> => git(root, ['show', `${branch}:${roomFolder(DEMO_ROOM)}/${file}`]);
  return blocks(
    ...(await Promise.all(['TLDR.md', 'DECISIONS.md'].map(read))).map((text) =>
      indented(text.trim().replaceAll('\n\n', '\n'), 2),
    ),
  );
}

export const demoCommand = defineCommand({
  usage: 'demo',
  flags: [
    flag('--yes', 'answer its gates for you'),
    flag('--executor <id>', 'use a real agent in place of scripted ones'),
    flag('--room', 'run a war room'),
    NO_SANDBOX,
  ],
  async run(_, options) {
    const { yes, executor, room } = options;
    const project = await createDemo(executor, room);
    progress(`The demo's project is in ${project.root}`);
    if (!executor)
      progress('Scripted agents stand in for the model. Temporal, git, the checks and the routing are real.\n');
    // The scripted agents are Wave's own, so they may run without the sandbox where it cannot start.
    const sandbox = options.sandbox && (Boolean(executor) || !(await trySandbox(project)).fault);
    // Scripted agents cost nothing, so only real ones need a yes.
    await startConfirmed({ yes: yes || !executor }, (hooks) =>
      room
        ? runRoom(project, DEMO_ROOM, { ...hooks, executor, sandbox })
        : startWave(project, { ...hooks, executor, sandbox, file: `${project.root}/PLAN.md`, name: DEMO_WAVE }),
    );
    const enter = `cd ${shellWord(project.root)}`;
    if (!room) {
      const ended = await runWave(project, yes);
      const tour = hints([enter, `wave open ${DEMO_WAVE}`, 'git log --oneline --graph'], 'Look around:');
      return finish(project, ended, options, blocks(renderStatus(ended.status), tour));
    }
    const ended = await followWave(project, DEMO_ROOM);
    const branch = ended.status.rows.find(({ role }) => role === 'delivery')?.branch ?? null;
    const shown =
      branch && ended.status.finished
        ? blocks('The war room agreed on this design:', await designOf(project, branch))
        : renderStatus(ended.status);
    return finish(project, ended, options, blocks(shown, hints([`${enter} && wave open ${DEMO_ROOM}`])), { branch });
  },
});
