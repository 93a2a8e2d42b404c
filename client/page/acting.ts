import { z } from 'zod';
import type { Project } from '../../adapters/project/project.js';
import { openProject } from '../../adapters/project/project.js';
import { type Control, type Decision, parseSignal } from '../../domain/signals.js';
import { clip, count } from '../../domain/text.js';
import { closeWave } from '../closing.js';
import { respond } from '../coordinating.js';
import { control, decide } from '../deciding.js';
import { dispose } from '../disposing.js';
import { fileFollowUp } from '../follow-ups.js';
import { operatorName } from '../operator.js';
import { refuseIf, valid } from '../requests.js';
import { showRow } from '../showing.js';
import type { Served } from './answers.js';

const wave = z.string();
const row = z.string();
const text = z.string();

/** Narrower than the signals: a page may not send a configuration or checks, which are commands to run. */
const Act = z.discriminatedUnion('action', [
  z.object({
    action: z.enum(['tell', 'answer', 'approve', 'rule', 'retry', 're-review', 'park', 'abandon', 'take']),
    ...{ wave, row, text: text.optional(), stopId: z.string().optional(), head: z.string().optional() },
  }),
  z.object({ action: z.literal('settle'), wave, ref: z.string().nullable(), disposition: text }),
  z.object({ action: z.literal('file'), wave, row, number: z.int().positive() }),
  z.object({ action: z.literal('respond'), wave, id: z.string(), text }),
  z.object({ action: z.literal('land'), wave, rows: z.array(row).min(1), head: z.string().optional() }),
  z.object({ action: z.literal('resume'), wave, budgetUsd: z.number().optional() }),
  z.object({ action: z.enum(['pause', 'close']), wave }),
]);
export type Act = z.infer<typeof Act>;

const UNHEARD = 'It is stored, and takes effect when a Temporal worker runs.';

/** The signal that lands names no commit, so what the person saw is compared here. */
async function requireHead(project: Project, name: string, id: string, seen: string): Promise<void> {
  const { head } = await showRow(project, name, id);
  refuseIf(head === seen ? null : `Row ${id} has changed since you looked: it is now at commit ${head?.slice(0, 10)}.`);
}

async function perform(project: Project, request: Act): Promise<string> {
  const { wave: name } = request;
  const steer = async (signal: Control, did: string): Promise<string> =>
    (await control(project, name, { ...signal, via: 'page' })).applied ? did : UNHEARD;
  switch (request.action) {
    case 'settle':
      return `Settled ${count((await dispose(project, name, request.ref, request.disposition)).length, 'item')}.`;
    case 'file':
      return `Filed as ${(await fileFollowUp(project, name, request.row, request.number)).disposition.replace('filed:', '')}.`;
    case 'respond':
      await respond(project, { name }, request.id, request.text, operatorName());
      return 'Your answer is sent.';
    case 'land':
      if (request.head) await requireHead(project, name, request.rows[0] ?? '', request.head);
      return steer({ action: 'land', rows: request.rows }, `Landing ${count(request.rows.length, 'row')}.`);
    case 'pause':
      return steer({ action: 'pause' }, 'Paused: running agents finish, and no new one starts.');
    case 'resume':
      return steer({ action: 'resume', budgetUsd: request.budgetUsd }, 'Resumed.');
    case 'close':
      return `${await closeWave(project, name)} is closed and archived.`;
    default: {
      const { action, text: words, stopId, head } = request;
      const said = action === 'tell' || action === 'answer' ? { text: words } : { reason: words };
      // A row is taken in a terminal, and can be handed back here.
      const done = action === 'take' || undefined;
      const { applied, did } = await decide(project, name, request.row, {
        action,
        ...said,
        done,
        stopId,
        head,
        via: 'page',
      } as Decision);
      return applied ? did : UNHEARD;
    }
  }
}

/** Does what the command of the same name does. A refusal is a UsageError. */
export async function act({ project, reader }: Served, body: unknown): Promise<{ did: string }> {
  const request = valid(parseSignal(Act, body));
  const { spines, series } = await reader.read();
  const shown = [...spines.map((spine) => spine.wave.name), ...series.map(({ identity }) => identity.name)];
  refuseIf(shown.includes(request.wave) ? null : `This page shows no wave "${clip(request.wave, 80)}".`);
  try {
    // Opened again, so that a retry takes the configuration as it is now.
    return { did: await perform(await openProject(project.root), request) };
  } finally {
    if ('row' in request) reader.want(request.wave, request.row);
    reader.expire();
  }
}
