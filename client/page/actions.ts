import { chunk } from 'es-toolkit';
import { z } from 'zod';
import { openProject, type Project } from '../../adapters/project/project.js';
import { UsageError } from '../../domain/base/errors.js';
import { rowName } from '../../domain/base/ids.js';
import { clip, count, listed } from '../../domain/base/text.js';
import { openDisclosures } from '../../domain/row/disclosures.js';
import { type RowRecord, stopOf } from '../../domain/row/record.js';
import { type Decision, MOST_REFS, parseSignal } from '../../domain/row/signals.js';
import { SERIES_ROW } from '../../domain/views/series-status.js';
import type { Control } from '../../domain/wave/signals.js';
import type { Spine } from '../../domain/wave/spine.js';
import { findRow } from '../../history/waves/registry.js';
import { closeWave } from '../act/close.js';
import { control } from '../act/control.js';
import { respond } from '../act/coordinate.js';
import { decide } from '../act/decide.js';
import { fileFollowUp } from '../act/follow-ups.js';
import { operatorName } from '../session/operator.js';
import { refuseIf, valid } from '../session/requests.js';
import { withSession } from '../session/service.js';
import { DraftRequest, keepDraft } from './drafts.js';
import { questionKey } from './model.js';
import { overviewOf } from './overview.js';
import type { PageContext } from './queries.js';
import type { ShownWaves } from './reader.js';

const wave = z.string();
const row = z.string();
const text = z.string();

/** The commit and the question that were on the screen. Null means that there was none. */
const OnScreen = z.object({ head: z.string().nullable(), stopId: z.string().nullable() });
type OnScreen = z.infer<typeof OnScreen>;

/** Narrower than the signals: a page may not send a configuration or checks, which are commands to run. */
const PageAction = z.discriminatedUnion('action', [
  z.object({
    action: z.enum(['tell', 'approve', 'rule', 'retry', 're-review', 'park', 'abandon', 'take']),
    wave,
    row,
    text: text.optional(),
    shown: OnScreen,
  }),
  z.object({ action: z.literal('settle'), wave, refs: z.array(z.string()).min(1), disposition: text }),
  z.object({ action: z.literal('file'), wave, row, number: z.int().positive() }),
  /** `ask` names one of the overview's asks. For a spent budget, `text` is the new one. */
  z.object({ action: z.literal('reply'), wave, ask: z.string(), text }),
  z.object({ action: z.literal('land'), wave, shown: z.record(row, z.string()) }),
  z.object({ action: z.enum(['pause', 'close']), wave }),
]);
export type PageAction = z.infer<typeof PageAction>;
type ActionOf<Action> = Extract<PageAction, { action: Action }>;

const NOT_YET_READ = 'It is stored, and takes effect when a Temporal worker runs.';

/** A signal can name the stop and the commit that its author saw, but cannot say that there was none. */
function changeSince(shown: OnScreen, record: RowRecord): string | null {
  const [head, stop] = [record.checkout?.head, stopOf(record)];
  const opening = `${rowName(record.id)} has changed since you looked, so nothing was done`;
  if (stop && shown.stopId === null) return `${opening}: it now has a question for you.`;
  return head && shown.head === null ? `${opening}: it now has a commit.` : null;
}

async function sendControl(project: Project, name: string, signal: Control, did: string): Promise<string> {
  return (await control(project, name, { ...signal, via: 'page' })).applied ? did : NOT_YET_READ;
}

async function reply(project: Project, waves: ShownWaves, request: ActionOf<'reply'>): Promise<string> {
  const { wave: name, text: words } = request;
  const ask = overviewOf(waves, Date.now()).asks.find(
    (open) => open.wave === name && questionKey(open) === request.ask,
  );
  if (!ask) throw new UsageError('That question is no longer open, so nothing was done.');
  if (ask.kind === 'agent') {
    await respond(project, { name }, ask.id, words, operatorName());
    return 'Your answer is sent.';
  }
  if (ask.kind === 'room') {
    const answer: Decision = { action: 'answer', text: words, stopId: ask.id, via: 'page' };
    const { applied, did } = await decide(project, name, SERIES_ROW, answer);
    return applied ? did : NOT_YET_READ;
  }
  const budgetUsd = ask.kind === 'budget' ? Number(words) : undefined;
  return sendControl(project, name, { action: 'resume', budgetUsd }, 'Resumed.');
}

/** Settles only the disclosures that were shown, and none that has come since. */
async function settle(project: Project, spine: Spine, { refs, disposition }: ActionOf<'settle'>): Promise<string> {
  let [amount, isHeard] = [0, true];
  for (const { spec, record } of spine.rows) {
    const own = openDisclosures(record).flatMap(({ ref }) => (refs.includes(ref) ? ref : []));
    for (const some of chunk(own, MOST_REFS)) {
      const decision: Decision = { action: 'dispose', refs: some, disposition, via: 'page' };
      isHeard = (await decide(project, spine.wave.name, spec.id, decision)).applied && isHeard;
    }
    amount += own.length;
  }
  refuseIf(amount ? null : 'Someone has settled that since you looked, so nothing was done.');
  return isHeard ? `Settled ${count(amount, 'item')}.` : NOT_YET_READ;
}

function spineNamed({ spines }: ShownWaves, name: string): Spine {
  const spine = spines.find((other) => other.wave.name === name);
  if (!spine) throw new UsageError(`${name} has no rows of its own.`);
  return spine;
}

async function perform(project: Project, waves: ShownWaves, request: PageAction): Promise<string> {
  const { wave: name } = request;
  switch (request.action) {
    case 'settle':
      return settle(project, spineNamed(waves, name), request);
    case 'file':
      return `Filed as ${(await fileFollowUp(project, name, request.row, request.number)).disposition.replace('filed:', '')}.`;
    case 'reply':
      return reply(project, waves, request);
    case 'land': {
      const rows = Object.keys(request.shown);
      refuseIf(rows.length ? null : 'Name a row to land.');
      const did = `You have agreed to land ${rows.length > 3 ? count(rows.length, 'row') : listed(rows.map(rowName))}.`;
      return sendControl(project, name, { action: 'land', rows, shown: request.shown }, did);
    }
    case 'pause':
      return sendControl(project, name, { action: 'pause' }, 'Paused: running agents finish, and no new one starts.');
    case 'close':
      return `${await closeWave(project, name)} is closed and archived.`;
    default: {
      const { action, text: words, shown } = request;
      refuseIf(changeSince(shown, findRow(spineNamed(waves, name), request.row).record));
      const { applied, did } = await decide(project, name, request.row, {
        action,
        ...(action === 'tell' ? { text: words } : { reason: words }),
        // A row is taken in a terminal, and can be handed back here.
        done: action === 'take' || undefined,
        stopId: shown.stopId ?? undefined,
        head: shown.head ?? undefined,
        via: 'page',
      } as Decision);
      return applied ? did : NOT_YET_READ;
    }
  }
}

function rowsOf(request: PageAction): string[] {
  if (request.action === 'land') return Object.keys(request.shown);
  if (request.action === 'settle') return request.refs.map((ref) => ref.replace(/\.\d+$/, ''));
  return 'row' in request ? [request.row] : [];
}

function requireShown({ spines, series }: ShownWaves, name: string): void {
  const shown = [...spines.map((spine) => spine.wave.name), ...series.map(({ identity }) => identity.name)];
  refuseIf(shown.includes(name) ? null : `This page shows no wave "${clip(name, 80)}".`);
}

/** Does what the command of the same name does. A refusal is a UsageError. */
export async function act({ project, reader }: PageContext, body: unknown): Promise<{ did: string }> {
  const request = valid(parseSignal(PageAction, body));
  const expire = (): void => {
    for (const id of rowsOf(request)) reader.want(request.wave, id);
    reader.expire();
  };
  expire();
  const waves = await reader.read();
  requireShown(waves, request.wave);
  try {
    // The project is opened again, so that a retry takes the configuration as it is now.
    return { did: await perform(await openProject(project.root), waves, request) };
  } finally {
    expire();
  }
}

export async function saveDraft({ project, reader }: PageContext, body: unknown): Promise<object> {
  const request = valid(parseSignal(DraftRequest, body));
  requireShown(reader.latest(), request.wave);
  await keepDraft(project.root, request);
  return {};
}

/** Any decision starts a Temporal worker. This button is for a wave that waits for no decision. */
export async function startWorker({ project, session }: PageContext): Promise<{ did: string }> {
  await withSession(project, { need: 'worker' }, () => session.revive());
  return { did: 'A Temporal worker is running.' };
}
