import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { InputError, UsageError } from '../../domain/base/errors.js';
import { count, listed } from '../../domain/base/text.js';
import type { Config } from '../../domain/config/config.js';
import { isTracker } from '../../domain/config/descriptors/services.js';
import type { StoreConfig } from '../../domain/config/store.js';
import type { Inventory } from '../../domain/sources/common/inventory.js';
import type { SourceContent } from '../../domain/sources/common/source-row.js';
import { composeWave, type Narrowing, type WavePlan } from '../../domain/sources/common/wave-plan.js';
import { readPlanDocument } from '../../domain/sources/plan-document/read.js';
import { planAdvice } from '../../domain/sources/plan-document/table.js';
import { readSentences, sentencesSource } from '../../domain/sources/sentences.js';
import { isJson } from '../../domain/sources/task-files/formats.js';
import { type Claim, isSameSource, isTaskFile, type SourceRef } from '../../domain/task/plan-row.js';
import { pinStore } from '../hosted/open.js';
import { deliveryKind } from '../hosted/origin.js';
import type { Project } from '../project/project.js';
import { loadSecrets, redactKnown } from '../system/secrets/secrets.js';
import { readTextFile } from '../system/text-file.js';
import { findLeftWork, stalenessGate, takeInventory } from './checkout-files.js';
import { chooseSlug, findSlugs } from './issue-folder.js';
import { type IssueRequest, readIssues } from './read-issues.js';
import { readTracker } from './read-tracker.js';
import { applyReadyCommand } from './ready-command.js';
import { resolveRepositories } from './repositories.js';
import { defaultPlanFile } from './task-files/finding.js';
import { readTaskFile, recogniseTaskFile } from './task-files/reading.js';
import { planWaveFile, waveFileSource } from './wave-files/read.js';

export type { WavePlan };

export interface PlanOptions extends Narrowing {
  /** A plan document or wave file, relative to the current folder. */
  file?: string;
  /** For a wave file: its lane, where its folder does not say, and the executor for agents that name none. */
  lane?: string;
  executor?: string;
  /** `01`, `#1` or `slug#01`. */
  issues?: string[];
  fetched?: IssueRequest['fetched'];
  /** The open issues with this label, in this milestone, or both. */
  label?: string;
  milestone?: string;
  /** A task for each. */
  sentences?: string[];
  /** Rows of the source that an open wave has, which the others are to join. They count as done. */
  present?: string[];
  /** A source that was chosen earlier, in place of `file`. */
  source?: SourceRef;
  /** Takes no row but these. */
  only?: string[];
  /** Takes every unfinished row, whatever `plan.readyCommand` prints. */
  whole?: boolean;
  /** What the open waves hold. */
  claims?: Claim[];
  /** Reads exactly these rows again. The claims and marks on them are the draft's own. */
  draft?: { source: SourceRef; rows: string[] };
}

type NamedReading = SourceContent & { ids: string[] | null };

async function planSource(project: Project, file: string, lane: string | undefined): Promise<SourceRef> {
  const real = await realpath(file).catch(() => resolve(file));
  const inside = relative(project.root, real);
  const path = /^(\.\.(\/|$)|$)/.test(inside) || isAbsolute(inside) ? real : inside;
  if ((await stat(real).catch(() => null))?.isDirectory())
    throw new InputError([{ file: path, line: null, cause: 'it is not a file.' }], [planAdvice(file)]);
  const waveFile = isJson(path) ? null : await waveFileSource(project, path, lane);
  return waveFile ?? (await recogniseTaskFile(project.root, path)) ?? { kind: 'plan', path };
}

export async function chooseSource(project: Project, options: PlanOptions): Promise<SourceRef> {
  const { root, config } = project;
  const { file, issues, draft, source, lane, sentences, label, milestone } = options;
  if (draft) return draft.source;
  if (source) return source;
  const isFiltered = label !== undefined || milestone !== undefined;
  if ([file ?? issues, sentences, isFiltered || undefined].filter((way) => way !== undefined).length > 1)
    throw new UsageError('Give a file, issues, sentences or --label. `wave add` brings another kind into the wave.');
  if (sentences) {
    await loadSecrets();
    return sentencesSource(sentences.map(redactKnown));
  }
  const filter = isFiltered && { filter: { label, milestone } };
  const tracked = issues || isFiltered ? await trackerStore(project) : null;
  if (tracked && file === undefined && issues?.length !== 0) return { kind: 'issues', store: tracked, ...filter };
  if (milestone !== undefined) throw new UsageError('Markdown issues have no milestones. Use --label, or name them.');
  if (file !== undefined && issues)
    throw new UsageError('Give a plan file or --issues, not both. A plan is narrowed with --limit or --ready-only.');
  if (file !== undefined) return planSource(project, file, lane);
  if (issues?.length === 0) throw new UsageError('--issues names no issue. Write it as --issues 01,02');
  const { store, plan } = config;
  if (!issues && !isFiltered && plan.path) return planSource(project, resolve(root, plan.path), lane);
  if (store.kind !== 'markdown') return { kind: 'issues', store: await pinStore(root, config) };
  const hasIssues = (await findSlugs(root)).length > 0;
  const found = issues || isFiltered || hasIssues ? null : await defaultPlanFile(root);
  if (found) return planSource(project, join(root, found), lane);
  const slugs = [...new Set(issues?.flatMap((reference) => /^(.+)#/.exec(reference)?.[1] ?? []))];
  if (slugs.length > 1) throw new UsageError(`A wave takes its issues from one folder, not from ${listed(slugs)}.`);
  // The slug is pinned, so that a folder added later does not change where a running wave writes.
  return {
    kind: 'issues',
    store: { ...store, slug: await chooseSlug(root, { ...store, slug: slugs[0] ?? store.slug }) },
    ...filter,
  };
}

async function readPlan(
  root: string,
  source: Extract<SourceRef, { kind: 'plan' }>,
  { draft, claims = [], only = [] }: PlanOptions,
  inventory: Inventory | null,
): Promise<NamedReading> {
  const file = source.path;
  const claimed = claims.filter((claim) => isSameSource(claim.source, source)).map(({ row }) => row.id);
  const reading = isTaskFile(source)
    ? await readTaskFile(root, source, [...(draft?.rows ?? []), ...only, ...claimed], inventory)
    : readPlanDocument(file, await readTextFile(root, file));
  const fate = source.format ? 'was reworded or removed' : 'is no longer in the table';
  const missing = draft?.rows.filter((id) => !reading.rows.some((row) => row.id === id)) ?? [];
  const gone = missing.map((id) => ({ file, line: null, cause: `row ${id} ${fate}. Put it back.` }));
  if (gone.length > 0) throw new InputError([...reading.problems, ...gone]);
  return { ...reading, ids: draft?.rows ?? null };
}

async function readSource(
  root: string,
  source: SourceRef,
  options: PlanOptions,
  inventory: Inventory | null,
): Promise<NamedReading> {
  if (source.kind === 'plan') return readPlan(root, source, options, inventory);
  if (source.kind === 'sentences') return { ...readSentences(source), ids: options.draft?.rows ?? null };
  if (source.kind !== 'issues') throw new UsageError('That wave has no source to read again.');
  const { label, milestone } = source.filter ?? {};
  const request = {
    store: label === undefined ? source.store : { ...source.store, eligibility: [label] },
    milestone: milestone === undefined ? undefined : { name: milestone, label },
    named: options.draft?.rows ?? options.issues?.map((reference) => reference.replace(/^#/, '')) ?? null,
    fetched: options.fetched,
    ownsClaims: options.draft !== undefined,
  };
  const hosted = source.store.kind === 'markdown' ? null : await readTracker(root, request);
  const reading = hosted ?? (await readIssues(root, request));
  const staleness = await stalenessGate(root, inventory);
  for (const row of reading.rows)
    if (!row.done && !row.withheld) row.findings.push(...(await staleness(row, hosted?.editedAt.get(row.id))));
  return reading;
}

async function orphanNotes(root: string, ids: readonly string[], knowsClaims: boolean): Promise<string[]> {
  if (ids.length === 0) return [];
  return [...(await findLeftWork(root, ids))].map(([id, branches]) => {
    const fate = knowsClaims
      ? 'no open wave has it, so it is taken up again'
      : 'is taken up again unless an open wave has it';
    const work = listed(branches.map(([branch, commits]) => `${count(commits, 'commit')} on ${branch}`));
    return `${id} is marked running, ${knowsClaims ? 'but' : 'and'} ${fate}. ${work ? `Earlier work: ${work}.` : 'No branch holds work of it.'}`;
  });
}

/** A wave file's rows claim their files for as long as its PR may come. The PR's own row claims none. */
function bindingClaims(claims: readonly Claim[]): Claim[] {
  const deliveries = claims.filter(({ row }) => row.part?.role === 'delivery');
  return claims.filter(
    (claim) =>
      !deliveries.includes(claim) &&
      (claim.source.kind !== 'wave-file' || deliveries.some(({ wave }) => wave === claim.wave)),
  );
}

/** Reads a source and works out the wave that it gives. It needs no server and changes nothing. */
export async function planWave(project: Project, options: PlanOptions = {}): Promise<WavePlan> {
  const { root, config } = project;
  const { draft } = options;
  const [source, inventory] = await Promise.all([chooseSource(project, options), takeInventory(root)]);
  const claims = bindingClaims(options.claims ?? []).filter(
    (claim) => !(draft?.rows.includes(claim.row.id) && isSameSource(claim.source, source)),
  );
  if (source.kind === 'wave-file') return planWaveFile(project, source, { ...options, inventory, claims });
  const reading = await readSource(root, source, options, inventory);
  if (source.kind === 'plan' && !draft && !options.whole) await applyReadyCommand(project, source.path, reading.rows);
  for (const row of reading.rows) row.done ||= options.present?.includes(row.id) === true;
  const repos = new Map<string, { config: Config; inventory: Inventory | null }>();
  for (const [repo, other] of await resolveRepositories(project, reading.rows))
    repos.set(repo, { config: other.config, inventory: await takeInventory(other.root) });
  const only = options.only ?? reading.ids;
  const plan = composeWave({ ...options, source, reading, config, inventory, repos, claims, only });
  const running = reading.rows.filter((row) => row.running && Object.hasOwn(plan.texts, row.id)).map((row) => row.id);
  return { ...plan, notes: [...plan.notes, ...(await orphanNotes(root, running, options.claims !== undefined))] };
}

/** The hosted tracker that `#12` or a label means: the configured one or, with no Markdown issues, the forge's own. */
export async function trackerStore({ root, config }: Project): Promise<StoreConfig | null> {
  if (config.store.kind !== 'markdown') return pinStore(root, config);
  if (config.store.slug || (await findSlugs(root)).length > 0) return null;
  const kind = await deliveryKind(root, config);
  return isTracker(kind) ? pinStore(root, { ...config, store: { ...config.store, kind } }) : null;
}
