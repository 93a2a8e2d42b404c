import { matchesFile } from '../base/files.js';
import { blocks, fence, section } from '../base/markdown.js';
import { clip, listed } from '../base/text.js';
import { recipeOf } from '../task/compile-recipe.js';
import { isConfined } from '../wave/closure/duties.js';
import { type Brief, type BriefInput, fencedList, guidanceSection, ownersList, taskSections } from './parts.js';
import { coordinationSection, type Merged, partSections, roleRules } from './roles.js';

const OWN_FILES =
  'Change only the files that the row owns. If another must change, keep that small and report it as a judgment call.';
const ANY_FILES =
  "Change the files that the task needs, and put code, tests and changelog lines where the project keeps them. Other rows may change the same files meanwhile, and Wave merges the changes, so do not avoid a file for that reason. Leave the other rows' tasks to them.";

const rulesWith = (files: string): string => `# You are the Worker

Do one task in this git worktree. Nobody is watching. When you finish, Wave commits what you left uncommitted, runs the checks on a fresh checkout, and has another agent review the change.

- Stay in this worktree and on its branch. Never push, stash, or edit the plan or its issues.
- ${files}
- Where the plan or the repository's tracked docs settle a doubt, follow them, and cite the line in a judgment call. Where they do not, ask at once: report "needs-context" with the question and its options, your own choice first.
- See each new test fail once before you make it pass.
- Stop every process that you start.
- Report whatever you narrowed, skipped or could not run. Your claims will be tested.
- Each judgment call and focus item must be settled by a person, so give one only where they might overrule you. Put what is merely worth knowing into "notes", and work that you noticed and left alone into "followUps".

End with your report. Its outcome is "done", "done-with-concerns", "needs-context" (a person must answer) or "blocked" (no answer would help).`;

export interface WorkerBriefInput extends BriefInput {
  checks: string[];
  findings: string[];
  /** The subjects of the project's latest commits. */
  subjects?: string[];
  /** The project's own files for contributors and agents. */
  guides?: string[];
  /** What each of the row's blockers did and decided. */
  blockers?: string[];
  /** The summary of the Worker's last report. */
  lastSummary?: string;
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

export function workerBrief(input: WorkerBriefInput): Brief {
  const { wave, spec, rows, iteration, anchor, scratch, checks, findings } = input;
  const { ownsFiles } = recipeOf(spec);
  const others = rows.filter(({ id, part }) => id !== spec.id && part?.role !== 'delivery');
  const rules = spec.part && roleRules(spec.part);
  const facts = blocks(
    taskSections(input),
    spec.part && partSections(spec.part, input.merged),
    section(
      'Its place in the wave',
      `Row ${spec.id} of wave ${wave}, iteration ${iteration}. It starts from commit ${anchor}.`,
      spec.waitsOn.length > 0 && `That commit already holds the work of ${spec.waitsOn.join(', ')}.`,
    ),
    section(
      ownsFiles ? 'Files that other rows own' : 'The other rows',
      ownersList(
        others.map((row) => ({
          ...row,
          files: row.files.filter((file) => ownsFiles && !matchesFile(spec.files, file)),
        })),
      ),
    ),
    section('What its blockers did', fencedList(input.blockers ?? [])),
    section(
      "The project's own guides",
      Boolean(input.guides?.length) && `Read ${listed(input.guides ?? [])} before you begin.`,
    ),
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
    ),
    section(
      'Why the last run was not accepted',
      findings.length > 0 && 'Its work is still in this worktree. Go on from there, and deal with each point.',
      fencedList(findings),
      Boolean(input.logs?.length) && `The whole output is in ${listed(input.logs ?? [])}.`,
    ),
    section(
      'What people have said on the PR',
      Boolean(input.points?.length) &&
        'Deal with each, and say in `answers` what you did about it, or why nothing. Your answers are posted on the PR.',
      fencedList((input.points ?? []).map((point, index) => `Point ${index + 1}, by ${point}`)),
    ),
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
    section('Your last report', findings.length > 0 && input.lastSummary && fence(input.lastSummary)),
    rows.length > 1 && !isConfined(spec.part) && coordinationSection(input.inbox ?? ''),
    guidanceSection(input.guidance),
  );
  return { rules: rules ?? rulesWith(ownsFiles ? OWN_FILES : ANY_FILES), facts };
}
