// Turns format 2, which 0.2.0 wrote, into format 3. Format 1 comes here too, once it has been read as format 2.
//
// In format 2 a key that a configuration left out meant "off", and a row's rules followed from the configuration. In
// format 3 a stored configuration leaves out no key that has a default, and rows carry their rules. So this writes down
// what each wave had, and no wave takes on a later default. Every rule here is a copy: never share one with the engine.

import type { Stamped } from '../../domain/base/journal.js';
import type { Config } from '../../domain/config/config.js';
import type { RowEntry, Telling } from '../../domain/row/entries.js';
import { plannedRow, type RowRecord } from '../../domain/row/record.js';
import type { Decision } from '../../domain/row/signals.js';
import { transition } from '../../domain/row/transition.js';
import { type Pinned, withPinnedRules } from '../../domain/task/pinned.js';
import type { RowRules, RowSpec } from '../../domain/task/plan-row.js';
import type { Plan, Settings } from '../../domain/task/settings.js';
import type { Past, Signal } from '../../domain/wave/carry.js';
import { openLandings, withConsent, withoutFlags } from './format-2-landing.js';

type OldConfig = Config & { integrate?: boolean; gates?: { publicApi: string } };
type OldPlan = Plan & { allowOverlap?: boolean; integrateByFlag?: boolean };
type OldSettings = Settings & { flags: { integrate?: boolean; allowOverlap?: boolean } };
/** The fields of inputs, entries and signals that the conversion changes. Each has only some. */
interface Stored {
  type?: string;
  config?: OldConfig;
  repos?: Record<string, { config: OldConfig }>;
  settings?: OldSettings | null;
  plan?: OldPlan;
  leftOut?: RowSpec[];
  maxWaves?: number | null;
  control?: Stored;
  decision?: Stored;
  addition?: Stored & { rows: RowSpec[] };
}

const ABSENT: Pinned['config'] = {
  host: { replies: false, ciSettleSeconds: 0 },
  review: { proveTests: false },
  sandbox: { enabled: false, network: [], read: [], write: [], hide: [], env: [] },
  worktree: { reuse: false },
};

function absentKeys(config: OldConfig): Pinned['config'] {
  const sections = Object.entries(ABSENT).map(([name, values]) => {
    const stated = config[name as keyof typeof ABSENT] ?? {};
    return [name, Object.fromEntries(Object.entries(values).filter(([key]) => !Object.hasOwn(stated, key)))];
  });
  return Object.fromEntries(sections);
}

function configOf({ integrate: _, gates: __, ...config }: OldConfig, pinned = ABSENT): Config {
  const sections = Object.entries(pinned).map(([name, values]) => [
    name,
    { ...values, ...config[name as keyof typeof ABSENT] },
  ]);
  const filled: Config = { ...config, ...Object.fromEntries(sections) };
  return { ...filled, review: { ...filled.review, protected: filled.review.protected ?? [] } };
}

/** Converts the configuration that an input, entry or signal brings, and those of its other repositories. */
function withConfigs<Holder extends object>(holder: Holder, pinned = ABSENT): Holder {
  const { config, repos }: Stored = holder;
  const others = Object.entries(repos ?? {}).map(([name, repo]) => [name, withConfigs(repo, pinned)]);
  return {
    ...holder,
    ...(config && { config: configOf(config, pinned) }),
    ...(repos && { repos: Object.fromEntries(others) }),
  };
}

function rulesOf({ review, gates }: OldConfig, { integrate }: OldSettings['flags']): Partial<RowRules> {
  return {
    ...(integrate ? {} : { ownsFiles: true }),
    ...(gates?.publicApi !== 'before-landing' && { approval: 'before-delivery' }),
    ...(review.protected ? {} : { protectedChanges: 'disclose' }),
  };
}

/** A wave or a series, with the terms that it had after its latest `resume`. */
function pinnedRun(input: Stored, entries: Stored[]): { input: Stored; entries: Stored[] } {
  const { settings, plan, leftOut } = input;
  // A draft has frozen nothing yet.
  if (!settings) return { input: { ...input, ...(plan && { plan: planOf(plan, plan.rows) }) }, entries };
  const { integrate, allowOverlap, ...flags } = settings.flags;
  const config = entries.flatMap((entry) => entry.config ?? entry.control?.config ?? []).at(-1) ?? settings.config;
  const repos = Object.assign({}, ...entries.map(({ addition }) => addition?.repos), settings.repos);
  const landing = integrate ? {} : { verify: { batch: 1 } };
  const rowsOf = (rows: RowSpec[]): RowSpec[] =>
    rows.flatMap((row) =>
      withPinnedRules([allowOverlap && !integrate ? { ...row, overlaps: [] } : row], {
        rules: rulesOf(repos[row.repo ?? '']?.config ?? config, { integrate }),
      }),
    );
  const pinned = {
    config: { ...absentKeys(config), ...landing },
    rules: rulesOf(config, { integrate: integrate || allowOverlap }),
    ...(input.maxWaves ? { fixedWaves: true } : {}),
  };
  const filled = <Holder extends object>(holder: Holder): Holder => withConfigs(holder, { ...ABSENT, ...landing });
  return {
    input: {
      ...input,
      settings: { ...filled(settings), flags: { ...flags, pinned } },
      ...(plan && { plan: planOf(plan, rowsOf(plan.rows)) }),
      ...(leftOut && { leftOut: rowsOf(leftOut) }),
    },
    entries: entries.map(({ control, addition, ...entry }) => ({
      ...filled(entry),
      ...(control && { control: filled(control) }),
      ...(addition && { addition: { ...filled(addition), rows: rowsOf(addition.rows) } }),
    })),
  };
}

const planOf = ({ gates, sharedFiles }: OldPlan, rows: RowSpec[]): Plan => ({ rows, gates, sharedFiles });

/** What a `tell` did in 0.2.0, which journalled only its words. */
function tellingOf({ phase, runs, checkout }: RowRecord): Telling {
  if (phase.is === 'delivered') return 'rework';
  if (phase.is === 'stopped') {
    const { reason, options } = phase.stop;
    if (options.includes('answer')) return 'answer';
    if (['taken', 'default-branch-moved'].includes(reason)) return 'keep';
    const repeated = ['step-failed', 'reviewer-failed', 'pr-closed', 'blocker-changed', 'landing-failed'];
    return repeated.includes(reason) || !checkout ? 'retry' : 'rework';
  }
  if (runs.at(-1)?.endedAt === null) return 'interrupt';
  return phase.is === 'due' && (phase.step === 'inspect' || phase.step === 'check') ? 'send-back' : 'keep';
}

/** What 0.2.0 took for part of an adaptation, though a person had asked for it. */
const isSaidInAdaptation = ({ round }: RowRecord, { action }: Decision): boolean =>
  round.kind === 'adaptation' && ['tell', 'answer', 'rule', 're-review'].includes(action);

/** Formats 1 and 2 each had an entry of their own for the one optional step, and format 2 another name for it. */
function withOptionalStep(entry: Stamped<RowEntry>): Stamped<RowEntry> {
  const { v, at, type, route, control, trial } = entry as Stamped<{ type: string; route?: { to: string } }> &
    Record<string, unknown>;
  if (type === 'controlled') return { v, at, type: 'optional-step-ended', step: 'control', outcome: control };
  if (type === 'reviewer-tested') return { v, at, type: 'optional-step-ended', step: 'control', outcome: trial };
  return route?.to === 'test-reviewer' ? { v, at, type: 'routed', route: { to: 'control' } } : entry;
}

function rowEntries(id: string, stored: Stamped<RowEntry>[]): Stamped<RowEntry>[] {
  const entries = withoutFlags(stored.map(withOptionalStep));
  if (!entries.some(({ type }) => type === 'decided')) return withConsent(id, entries);
  // What 0.2.0 has undone stays undone.
  const lastReturn = entries.findLastIndex(({ type }) => type === 'returning');
  let record = plannedRow(id);
  const told = entries.map((old, index) => {
    const entry = { ...old };
    if (entry.type === 'decided') {
      entry.decision = withConfigs(entry.decision);
      if (entry.decision.action === 'tell') entry.telling = tellingOf(record);
      if (index > lastReturn && isSaidInAdaptation(record, entry.decision)) entry.revises = true;
    }
    record = transition(record, entry);
    return entry;
  });
  return withConsent(id, told);
}

/** Converts a signal that no workflow has judged yet, which may hold anything or come from a later build. */
export function signalFromFormat2({ name, payload }: Signal): Signal {
  const sent = payload as Stored | null;
  if (name === 'launch' && sent?.plan?.allowOverlap !== undefined) return { name, payload: pinnedRun(sent, []).input };
  const bringsConfig = ['control', 'decide', 'add'].includes(name) && (sent?.config || sent?.repos);
  return { name, payload: bringsConfig ? withConfigs(sent) : payload };
}

/** `type` is the workflow's type. */
export function fromFormat2<Input, Entry>(type: string, past: Past<Input, Entry>): Past<Input, Entry> {
  const { input, entries } = past as Past<Stored & { spec: RowSpec }, Stored>;
  const changed =
    type === 'row'
      ? { entries: rowEntries(input.spec.id, entries as Stamped<RowEntry>[]) }
      : ['wave', 'campaign', 'room', 'watch'].includes(type) && pinnedRun(input, entries);
  const landings = type === 'wave' ? openLandings(past.entries as object[]) : [];
  return { ...past, ...changed, unhandled: [...landings, ...past.unhandled.map(signalFromFormat2)] } as Past<
    Input,
    Entry
  >;
}
