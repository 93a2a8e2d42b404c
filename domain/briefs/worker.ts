import type { Report } from '../agents/results.js';
import { matchesFile } from '../base/files.js';
import { blocks, fence, section } from '../base/markdown.js';
import { clip, listed } from '../base/text.js';
import { lessonsSection } from '../lessons/choose.js';
import type { Mention } from '../row/ledger.js';
import { recipeOf } from '../task/compile-recipe.js';
import type { RowSpec } from '../task/plan-row.js';
import { isConfined } from '../wave/closure/duties.js';
import { type Brief, type BriefInput, fencedList, guidanceSection, ownersList, taskSections } from './parts.js';
import { coordinationSection, type Merged, partSections, roleRules } from './roles.js';

const OWN_FILES =
  'Change only the files that the row owns. If another must change, keep that small and report it as a judgment call.';
const ANY_FILES =
  "Change the files that the task needs, and put code, tests and changelog lines where the project keeps them. Other rows may change the same files meanwhile, and Wave merges the changes, so do not avoid a file for that reason. Leave the other rows' tasks to them.";

const NOTHING_TO_DO = `Backlogs go stale, so first see whether the task still needs doing. Finding that it does not is a success. Then change no file, and report one of these:

- "already-done": the code as it is meets every criterion. Give the evidence in \`summary\`: the commit, the lines, or a command and what it printed. It is posted on the issue.
- "duplicate": an earlier row or an open PR, listed below, is for the very same thing. Name that in \`of\`, and say in \`summary\` why. Wave checks your criteria against its change.

A task that is only partly done, or only partly covered, is neither: do the rest.`;

const rulesWith = (files: string): string => `# You are the Worker

Do one task in this git worktree. Nobody is watching. When you finish, Wave commits what you left uncommitted, runs the checks on a fresh checkout, and has another agent review the change.

- Stay in this worktree and on its branch. Never push, stash, or edit the plan or its issues.
- ${files}
- Where the plan or the repository's tracked docs settle a doubt, follow them, and cite the line in a judgment call. Where they do not, ask at once: report "needs-context" with the question and its options, your own choice first.
- See each new test fail once before you make it pass.
- Stop every process that you start.
- Report whatever you narrowed, skipped or could not run. Your claims will be tested.
- Each judgment call and focus item must be settled by a person, so give one only where they might overrule you. Put what is merely worth knowing into "notes", and work that you noticed and left alone into "followUps".

End with your report. For work that you did, its outcome is "done" or "done-with-concerns". If you cannot do it, it is "needs-context" (a person must answer) or "blocked" (no answer would help).`;

export interface WorkerBriefInput extends BriefInput {
  checks: string[];
  findings: string[];
  /** The subjects of the project's latest commits. */
  subjects?: string[];
  /** What each of the row's blockers did and decided. */
  blockers?: string[];
  lastReport?: Report | null;
  /** The open PRs that the row could be a duplicate of. */
  pullRequests?: string[];
  /** What other rows' Workers have said of this row. */
  mentions?: Mention[];
  /** What people have said on the row's PR. */
  points?: string[];
  /** The PR's text so far, and the project's template for one. */
  description?: string | null;
  template?: string;
  /** For each check that failed, a copy of its whole output. */
  logs?: string[];
  /** What other agents have sent this row so far. */
  inbox?: string;
  merged?: Merged;
}

/** A row of a wave file or war room is told who owns which files. Any other, which rows it could be a duplicate of. */
function otherRowsSections({ spec, rows, pullRequests = [], mentions = [] }: WorkerBriefInput): string {
  const { ownsFiles } = recipeOf(spec);
  const list = (some: readonly RowSpec[]): string =>
    ownersList(
      some
        .filter(({ id, part }) => id !== spec.id && part?.role !== 'delivery')
        .map((row) => ({ ...row, files: row.files.filter((file) => ownsFiles && !matchesFile(spec.files, file)) })),
      spec.title,
    );
  if (spec.part) return section('Files that other rows own', list(rows));
  const at = rows.findIndex(({ id }) => id === spec.id);
  const [earlier, later] = [list(rows.slice(0, Math.max(at, 0))), list(rows.slice(at + 1))];
  return blocks(
    section('If there is nothing to do', NOTHING_TO_DO),
    section(
      ownsFiles ? 'The other rows, and the files that they own' : 'The other rows',
      earlier && blocks('Earlier rows:', earlier),
      later && blocks('Later rows. If one asks for the same as yours, you do the work:', later),
      (earlier || later) && "If your change also does another row's task, say so in `notes`, with that row's id.",
    ),
    section(
      'What other Workers have said of this row',
      fencedList(mentions.map(({ row, text }) => `Row ${row}: ${text}`)),
    ),
    section('Open PRs', fencedList(pullRequests)),
  );
}

/** The points of a later round, numbered so that the report can answer each. Those from the PR come first. */
function pointsSections({ findings, points = [], logs = [], lastReport }: WorkerBriefInput): string {
  const said = Object.fromEntries(
    Object.entries(lastReport ?? {}).filter(([, value]) => (Array.isArray(value) ? value.length : value)),
  );
  return blocks(
    section(
      'Your last report',
      findings.length + points.length > 0 && lastReport && fence(JSON.stringify(said, null, 2), 'json'),
    ),
    section(
      'What people have said on the PR',
      points.length > 0 &&
        'Deal with each, and say in `answers` what you did about it, or why nothing. Your answers are posted on the PR.',
      fencedList(points.map((point, index) => `Point ${index + 1}, by ${point}`)),
    ),
    section(
      'Why the last run was not accepted',
      findings.length > 0 &&
        'Its work is still in this worktree. Go on from there, and say in `answers` what you did about each point.',
      fencedList(findings.map((finding, index) => `Point ${points.length + index + 1}: ${finding}`)),
      logs.length > 0 && `The whole output is in ${listed(logs)}.`,
    ),
  );
}

export function workerBrief(input: WorkerBriefInput): Brief {
  const { wave, spec, rows, iteration, anchor, scratch, checks } = input;
  const { ownsFiles } = recipeOf(spec);
  const rules = spec.part && roleRules(spec.part);
  const facts = blocks(
    taskSections(input),
    spec.part && partSections(spec.part, input.merged),
    section(
      'Its place in the wave',
      `Row ${spec.id} of wave ${wave}, iteration ${iteration}. It starts from commit ${anchor}.`,
      spec.waitsOn.length > 0 && `That commit already holds the work of ${spec.waitsOn.join(', ')}.`,
    ),
    otherRowsSections(input),
    section('What its blockers did', fencedList(input.blockers ?? [])),
    section(
      "The project's own guides",
      Boolean(input.guides?.length) && `Read ${listed(input.guides ?? [])} before you begin.`,
    ),
    lessonsSection(input.lessons ?? []),
    !rules && section('Checks', fencedList(checks) || 'No check is set for these files, so test the change yourself.'),
    !rules &&
      section(
        'The style of commit subjects',
        input.subjects?.length !== 0 &&
          'Give your report a `title` like these. It becomes the subject of the commit that Wave makes, and the title of the PR.',
        fencedList((input.subjects ?? []).map((subject) => clip(subject, 200))),
      ),
    section(
      'Your own space',
      `Keep temporary files in ${scratch}. $WAVE_PORT is the first of ten ports that are yours alone.`,
      !rules && 'If a screenshot would show that your change works, save it in $WAVE_PROOF as a PNG.',
    ),
    pointsSections(input),
    !rules &&
      section(
        "The PR's description",
        'Give your report a `description` of the whole change, for a teammate who has not read the task: what and why, in under 120 words.',
        input.description &&
          blocks(
            'Amend this one, so that it still describes all of it and not only this round:',
            fence(input.description),
          ),
        !input.description &&
          input.template &&
          blocks("Follow the project's template, leaving out what does not apply:", fence(input.template)),
      ),
    rows.length > 1 && !isConfined(spec.part) && coordinationSection(input.inbox ?? ''),
    guidanceSection(input.guidance),
  );
  return { rules: rules ?? rulesWith(ownsFiles ? OWN_FILES : ANY_FILES), facts };
}
