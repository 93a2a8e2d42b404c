// A finished wave hands off to the next through two files on a branch of their own, in the form that vsdd-factory uses:
// HANDOFF.md says what was done and what is open, and wave-state.yaml names the next rows and the files that they need.

import { z } from 'zod';
import type { Config } from '../config/config.js';
import { endingOf, isDropped, landedOf } from '../row/record.js';
import type { WavePlan } from '../sources/common/wave-plan.js';
import type { Spine } from '../wave/spine.js';

export const HANDOFF_FILE = 'HANDOFF.md';
export const MANIFEST_FILE = 'wave-state.yaml';

const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const paths = list(z.string());

/** What rehydration reads from either file. vsdd-factory's files have more keys, which are left alone. */
export const HandoffManifest = z.object({
  wave_id: z.coerce.number().optional(),
  generated_from_handoff_sha: z.coerce.string().nullish(),
  epic_status: z.string().nullish(),
  stories: list(z.object({ id: z.coerce.string(), status: z.string().nullish(), spec_files: paths })),
  arch_files: paths,
  state_pointer: z.string().nullish(),
});
export type HandoffManifest = z.infer<typeof HandoffManifest>;

export interface Story {
  id: string;
  status: 'pending' | 'blocked';
  spec_files: string[];
}

/** The files that every agent reads. */
export const commonFiles = ({
  arch_files,
  state_pointer,
}: Pick<HandoffManifest, 'arch_files' | 'state_pointer'>): string[] => [
  ...arch_files,
  ...(state_pointer ? [state_pointer] : []),
];

export function filesOf(manifest: HandoffManifest): string[] {
  const named = [...manifest.stories.flatMap((story) => story.spec_files), ...commonFiles(manifest)];
  return [...new Set(named.map((path) => path.replace(/^\.\//, '')))];
}

/** The rows that can run next or, if none can, those that are stuck. */
export function nextStories({ rows, leftOut }: WavePlan, closing: Spine): Story[] {
  const ready = rows.filter(({ waitsOn }) => waitsOn.length === 0);
  if (ready.length > 0) return ready.map(({ id, specs }) => ({ id, status: 'pending', spec_files: specs }));
  const stuck = leftOut.filter(({ id }) => !closing.rows.some(({ spec }) => spec.id === id));
  return stuck.map(({ id }) => ({ id, status: 'blocked', spec_files: [] }));
}

export interface HandoffFacts {
  spine: Spine;
  number: number;
  /** The default branch's tip. */
  tip: string;
  /** The handoff before this one. */
  previous: string | null;
  stories: Story[];
  settings: Config['handoff'];
}

/** When the wave's rows last changed. The time comes from history, so a second handoff has the same content. */
export const handoffTime = ({ rows, createdAt }: Spine): string =>
  new Date(Math.max(createdAt, ...rows.map(({ record }) => record.changedAt ?? 0))).toISOString();

/** The two files' content. With nothing left to do there is no manifest. */
export function handoffDocuments(facts: HandoffFacts): { handoff: object; manifest: object | null } {
  const { spine, number, tip, previous, stories, settings } = facts;
  const rows = spine.rows.map(({ record }) => record);
  const disclosures = rows.flatMap((row) =>
    row.disclosures.map((item) => ({ ...item, head: row.checkout?.head ?? tip })),
  );
  const shared = { arch_files: settings.arch_files, state_pointer: settings.state_pointer ?? null };
  const handoff = {
    wave_id: number,
    ...(stories.length === 0 && { epic_status: 'complete' }),
    last_verified_develop_sha: tip,
    active_bcs: [...new Set(spine.rows.flatMap(({ spec }) => spec.specs))],
    next_wave_stories: stories.map(({ id, status }) => ({ id, status })),
    open_decisions: disclosures
      .filter(({ disposition }) => disposition === 'open')
      .map(({ ref, head }) => ({ id: ref, anchor_type: 'commit_hash', anchor_ref: head })),
    pending_fixes: [
      ...disclosures
        .filter(({ disposition }) => disposition.startsWith('filed:'))
        .map(({ ref, disposition }) => ({ finding_id: ref, pr_or_issue_ref: disposition.replace(/^filed:\s*/, '') })),
      ...rows.flatMap((row) =>
        row.delivery?.pr && !landedOf(row) && !endingOf(row)
          ? [{ finding_id: row.id, pr_or_issue_ref: row.delivery.pr.url }]
          : [],
      ),
    ],
    process_gaps: rows
      .filter(isDropped)
      .map((row) => [`${row.id} is ${row.state}`, endingOf(row)?.reason].filter(Boolean).join(': ')),
    precompact_flush_sha: null,
    factory_lock_holder: null,
    ...shared,
  };
  const generated = { generated_at: handoffTime(spine), generated_from_handoff_sha: previous };
  return { handoff, manifest: stories.length ? { wave_id: number + 1, ...generated, stories, ...shared } : null };
}
