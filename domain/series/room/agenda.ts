// A war room turns a brief into a blueprint and a plan. Specialists design in layers, one wave a layer; after each, the
// role CHAOS challenges their decisions and the owners answer. A pivot voids decisions, and their owners work again.
//
// The order of these steps is the agenda, and the decisions and challenges are the log (log.ts). Both are in the room's
// journal, so a room can go on from any point in a new run. tasks.ts has the rows that each step runs.

import type { Report } from '../../agents/results.js';
import type { Pivot } from '../../wave/signals.js';
import type { SeriesEntry } from '../state.js';
import type { RoomInput, RoomRole, WarRoom } from './input.js';
import type { RoomDecision, RoomEntry, RoomLog } from './log.js';
import { affectedRoles, buildersOn, decisionsIn, OPERATOR, standingOf } from './log.js';

export type AgendaItem =
  | { do: 'prove' | 'blueprint' | 'read-blueprint' | 'plan' | 'post-mortem' | 'deliver' }
  | { do: 'design'; layer: number }
  /** CHAOS attacks the decisions, and does so `again` only if the answers brought new decisions. */
  | { do: 'judge'; again: boolean }
  /** Owners answer. The second time, only what was wounded. */
  | { do: 'answer'; again: boolean }
  /** The operator decides what is still open after the second answers. */
  | { do: 'ask-operator' }
  /** The gate at which pivots are taken. The item stays on the agenda until no pivot waits. */
  | { do: 'pivots' }
  | { do: 'rework'; pivot: string; roles: string[] };

/** A pivot that waits for the next gate. With no `voids`, CHAOS finds what it voids. */
export interface PendingPivot {
  owner: string;
  what: string;
  why: string;
  voids?: string[];
}

export interface RoomProgress {
  agenda: AgendaItem[];
  pivots: PendingPivot[];
  /** A line for each wave whose results are logged. */
  waves: string[];
  /** The room's branch, and how much of the waves and of the log it holds. */
  committed: { head: string; waves: number; log: number };
  /** How many decisions the room may make before it asks. */
  cap: number;
}

export type RoomJournalEntry = SeriesEntry | RoomEntry | { type: 'agenda'; progress: RoomProgress };

const CHALLENGE: AgendaItem[] = [
  { do: 'judge', again: false },
  { do: 'answer', again: false },
  { do: 'judge', again: true },
  { do: 'answer', again: true },
  { do: 'ask-operator' },
];

const WRITE_UP: AgendaItem[] = [{ do: 'blueprint' }, { do: 'read-blueprint' }, { do: 'plan' }, { do: 'pivots' }];

export function firstProgress({ room, settings }: RoomInput): RoomProgress {
  const layers = room.layers.flatMap((_, layer): AgendaItem[] => [
    { do: 'pivots' },
    { do: 'design', layer },
    ...CHALLENGE,
  ]);
  return {
    agenda: [{ do: 'prove' }, ...layers, { do: 'pivots' }, ...WRITE_UP, { do: 'post-mortem' }, { do: 'deliver' }],
    pivots: [],
    waves: [],
    committed: { head: settings.anchor, waves: 0, log: 0 },
    cap: room.maxDecisions,
  };
}

export const logOf = (entries: readonly RoomJournalEntry[]): RoomEntry[] =>
  entries.filter((entry): entry is RoomEntry =>
    ['decision', 'challenge', 'mitigation', 'contradiction'].includes(entry.type),
  );

export const rolesNamed = ({ layers }: WarRoom, ids: readonly string[]): RoomRole[][] =>
  layers.map((layer) => layer.filter(({ id }) => ids.includes(id))).filter((layer) => layer.length > 0);

/** `agenda` begins with the gate at which the pivot was decided. A blueprint that exists is written again. */
export function agendaAfterPivot(
  room: WarRoom,
  log: RoomLog,
  pivot: RoomDecision,
  agenda: readonly AgendaItem[],
): AgendaItem[] {
  const rework = rolesNamed(room, affectedRoles(log, pivot.voids ?? [])).map(
    (layer): AgendaItem => ({ do: 'rework', pivot: pivot.id, roles: layer.map(({ id }) => id) }),
  );
  const isWritten = !agenda.some((item) => item.do === 'blueprint');
  return [
    ...rework,
    ...(rework.length ? CHALLENGE : []),
    { do: 'pivots' },
    ...(isWritten ? WRITE_UP : []),
    ...agenda.slice(1),
  ];
}

/** The title of the wave that an item runs. */
export function titleOf(item: AgendaItem): string {
  if (item.do === 'design') return `Specialists, layer ${item.layer + 1}`;
  if (item.do === 'rework') return `Rework after ${item.pivot}`;
  return {
    prove: 'Prove it',
    judge: 'CHAOS',
    answer: 'Answers to CHAOS',
    'ask-operator': '',
    pivots: 'What the pivot voids',
    blueprint: 'Blueprint',
    'read-blueprint': 'CHAOS on the blueprint',
    plan: 'TLDR and plan',
    'post-mortem': 'Post-mortem',
    deliver: 'Delivery',
  }[item.do];
}

export function operatorPivot(log: RoomLog, { text, voids }: Pivot): PendingPivot | { refusal: string } {
  const cited = voids ?? text.match(/\bD\d{3}\b/g) ?? undefined;
  const unknown = cited?.find((id) => !decisionsIn(log).some((decision) => decision.id === id));
  return unknown
    ? { refusal: `There is no decision ${unknown}.` }
    : { owner: OPERATOR, what: text, why: "the operator's pivot", voids: cited };
}

export const killedIn = (report: Report | undefined): string[] =>
  report?.challenges?.flatMap(({ ruling, decision }) => (ruling === 'KILLED' ? decision : [])) ?? [];

/** A killed decision that others build on is a pivot too. */
export function pivotsOfKills(log: RoomLog, queued: readonly PendingPivot[]): PendingPivot[] {
  return decisionsIn(log).flatMap(({ id }) => {
    const { ruling, replacedBy, voidedBy } = standingOf(log, id);
    const isQueued = queued.some(({ voids }) => voids?.includes(id));
    if (ruling !== 'KILLED' || voidedBy || isQueued || buildersOn(log, [id]).length === 0) return [];
    const why = 'it was killed, and other decisions build on it';
    return { owner: 'CHAOS', what: `${id} gives way to ${replacedBy}`, why, voids: [id] };
  });
}
