import { randomUUID } from 'node:crypto';
import type { Client } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { scribe } from '../../adapters/project/scribe.js';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import { listed } from '../../domain/base/text.js';
import { parseSignal } from '../../domain/row/signals.js';
import { coordinationDocuments } from '../../domain/views/documents/coordination.js';
import { judgePost } from '../../domain/wave/coordination/posting.js';
import { type CoordinationRecord, isOpen, Post } from '../../domain/wave/coordination/records.js';
import { isOver, type Spine } from '../../domain/wave/spine.js';
import { readWave, withRows } from '../../history/journals/spine.js';
import { findWave, readSpines } from '../../history/waves/registry.js';
import { wavesNamed } from '../read/wave-or-series.js';
import { operatorName, refuseInsideRun } from '../session/operator.js';
import { awaitReceipt, redacted, refuseIf, valid } from '../session/requests.js';
import { withServer, withSession } from '../session/service.js';

/** A wave by its name, or a wave file's latest run by its lane and number. With neither, the one open wave. */
export interface WaveChoice {
  name?: string;
  lane?: string;
  wave?: number;
}

export interface PostedQuestion extends CoordinationRecord {
  wave: string;
}

const isChosen = ({ wave: { source, lane } }: Spine, choice: WaveChoice): boolean =>
  (choice.lane ?? lane) === lane &&
  (choice.wave === undefined || (source.kind === 'wave-file' && source.number === choice.wave));

async function chooseWave(client: Client, project: Project, choice: WaveChoice): Promise<Spine> {
  if (choice.name !== undefined || (choice.lane === undefined && choice.wave === undefined))
    return withRows(client, await findWave(client, project, choice.name));
  const found = (await readSpines(client, project, 'all')).findLast((spine) => isChosen(spine, choice));
  if (found) return found;
  throw new UsageError(
    `No such wave has been launched${choice.lane ? ` on lane ${choice.lane}` : ''}. \`wave list\` shows them all.`,
  );
}

/** The spine, whose `view` holds the coordination records. */
export function coordinationOf(project: Project, choice: WaveChoice = {}): Promise<Spine> {
  return withServer(project, (client) => chooseWave(client, project, choice));
}

/** Writes the board, summary, ledger, docs queue and inboxes, and returns their paths. */
export async function renderCoordination(project: Project, choice: WaveChoice = {}): Promise<string[]> {
  const documents = coordinationDocuments(await coordinationOf(project, choice));
  for (const document of documents) await scribe(project.root, document);
  return documents.map(({ path }) => path);
}

/** Posts as an operator, who may speak for any agent. Returns the record as it is then. */
export async function postRecord(
  project: Project,
  choice: WaveChoice,
  request: Partial<Post>,
): Promise<CoordinationRecord> {
  refuseInsideRun();
  const agent = request.agent ?? operatorName() ?? 'operator';
  const post = valid(parseSignal(Post, await redacted({ ...request, agent, requestId: randomUUID() })));
  const { wave, view, plan, terminated } = await coordinationOf(project, choice);
  refuseIf(isOver({ view, terminated }) ? `Wave ${wave.name} has ended.` : null);
  refuseIf(judgePost({ post, records: view.records, rows: plan.rows, now: Date.now() }));
  return withSession(project, { need: 'worker' }, async ({ client }) => {
    await client.workflow.getHandle(waveId(project.name, wave.name)).signal('coordinate', post);
    const { receipt, state } = await awaitReceipt(
      post.requestId,
      async () => (await readWave(client, project.name, wave.name))?.view,
    );
    const record = state?.records.find(({ id }) => id === receipt?.record);
    if (!record) throw new WaveError('It is stored, but no Temporal worker has read it yet.');
    return record;
  });
}

/** What agents have put to a person, in the open waves. */
export async function listQuestions(project: Project, choice: WaveChoice = {}): Promise<PostedQuestion[]> {
  const spines = await (choice.name === undefined
    ? withServer(project, (client) => readSpines(client, project, 'open'))
    : wavesNamed(project, choice.name));
  return spines
    .filter((spine) => isChosen(spine, choice))
    .flatMap(({ wave, view }) =>
      view.records.filter(({ escalated }) => escalated).map((record) => ({ ...record, wave: wave.name })),
    );
}

export async function findQuestion(project: Project, choice: WaveChoice, id: string): Promise<PostedQuestion> {
  const all = (await listQuestions(project, choice)).filter((question) => question.id === id);
  const [question, other] = all.some(isOpen) ? all.filter(isOpen) : all;
  if (!question) throw new UsageError(`No open wave has a question "${id}". \`wave feedback list\` shows them.`);
  const waves = all.map(({ wave }) => wave);
  if (other) throw new UsageError(`Several waves have a question ${id}, so name one: ${listed(waves, 'or')}.`);
  return question;
}

export async function respond(
  project: Project,
  choice: WaveChoice,
  id: string,
  response: string,
  operator?: string,
): Promise<CoordinationRecord> {
  const { wave } = await findQuestion(project, choice, id);
  return postRecord(project, { name: wave }, { id, response, agent: operator });
}
