import type { Report } from '../agents/results.js';
import { blocks, fence, section } from '../base/markdown.js';
import { clip } from '../base/text.js';
import type { Part, PartRole } from '../task/part.js';
import { isRoomRole } from '../task/stages.js';
import { fencedList } from './parts.js';

const PROOF = `Say what you proved in "proof", which docs your change affects in "docDelta", and how each of your components stands in "components". Claim only what you saw.`;

/** Each role's title and purpose. The role's own prompt follows in the task. */
const DUTIES: Record<Exclude<PartRole, 'implementer' | 'delivery'>, [title: string, duty: string]> = {
  design: ['a design agent', 'Write the design that the implementers will build from. They start from your commit.'],
  evaluation: ['the evaluation agent', 'Measure the merged work against its targets, and give a "verdict".'],
  security: ['the security reviewer', 'Look for ways in which the merged work can be abused, and give a "verdict".'],
  infra: [
    'the infrastructure agent',
    'Bring the environment into line with the merged work, and report each service in "deployments".',
  ],
  'deploy-verifier': [
    'the deploy verifier',
    'See for yourself how each service stands, and report it in "deployments".',
  ],
  integration: [
    'the integration steward',
    `Check that the agents' work fits together and that their claims agree. Report it in "integration".`,
  ],
  documentation: [
    'the documentation steward',
    'Bring the shared docs and the component matrix into line with what was built. Report it in "docClosure".',
  ],
  evaluator: [
    'the evaluator',
    `Judge the whole wave, the stewards' own changes included. Grade it in "gate", and give a "verdict". Only "pass" closes it.`,
  ],
  prover: [
    'the prover of a war room',
    'Name the one assumption on which the brief most depends, and test it by the cheapest real means. Write down what you did and saw. The "result" is PASS or FAIL.',
  ],
  specialist: [
    'a specialist in a war room',
    'Write your part of the design. Return as "decisions" only what constrains later work, and name the decisions that each builds on. Wave numbers and logs them. If a basic assumption has fallen, say so in "pivot", with the decisions that it voids.',
  ],
  chaos: [
    'CHAOS, the challenger of a war room',
    'Attack each decision that the task lists, with reasons, and rule on it: SURVIVE, WOUNDED (it needs a mitigation) or KILLED (it must be replaced). Offer counter-proposals, and list contradictions between roles. You decide nothing, and Wave logs your challenges.',
  ],
  consolidator: [
    'the consolidator of a war room',
    'Turn what the room has written and decided into the documents that the task names. Add no decision of your own.',
  ],
  historian: [
    'the historian of a war room',
    'Say what went well and what went wrong, why, and what the next room should do otherwise. Write no file: Wave writes the post-mortem, and counts its figures.',
  ],
};

/** The rules for a role, or null where they are the Worker's. */
export function roleRules({ role }: Part): string | null {
  if (role === 'implementer' || role === 'delivery') return null;
  const [title, duty] = DUTIES[role];
  return `# You are ${title}

${duty}

- Nobody is watching. Stay in this git worktree and on its branch, and never push or stash. Wave commits what you leave.
- Change only the files that the row owns.
- If only a person can settle a doubt, report "needs-context" with the question and its options, your own choice first.
- Stop every process that you start.

End with your report. Its outcome is "done" whenever you could do your job, whatever you found.`;
}

interface Earlier {
  id: string;
  role: string;
  report: Report | undefined;
  changed: string[];
}

/** What a closing role is told of the work that it stands on. */
export interface Merged {
  earlier: Earlier[];
  /** The whole wave's change so far, and the part of it that no Reviewer has seen. */
  diffFile: string;
  stewardsDiffFile: string | null;
}

function describeEarlier({ id, role, report, changed }: Earlier): string {
  const { outcome: _, questions: __, ...said } = report ?? {};
  return blocks(`${id} (${role}) changed: ${clip(changed.join(', '), 1000) || 'nothing'}`, JSON.stringify(said));
}

export function partSections(part: Part, merged: Merged | undefined): string {
  const { contract, promotions = [], deliverables = [], matrix } = part;
  const levels = (wanted: typeof promotions): string =>
    wanted.map(({ component, level }) => `${component} at ${level}`).join(', ');
  const owed = [
    ...(contract
      ? [
          `An exit contract of at least: ${Object.entries(contract)
            .map((entry) => entry.join('='))
            .join(' ')}`,
        ]
      : []),
    ...(promotions.length ? [`Proof of ${levels(promotions)}`] : []),
    ...(matrix ? [`In ${matrix.path}, the currentLevel of ${levels(matrix.promotions)}`] : []),
    ...deliverables.map((path) => `The file ${path}`),
  ];
  const proves = !isRoomRole(part.role) && (contract || promotions.length > 0);
  return blocks(
    section('What you must deliver', fencedList(owed), proves && PROOF),
    merged &&
      section(
        'The work so far',
        `This worktree holds it all. Its diff is in ${merged.diffFile}.`,
        merged.stewardsDiffFile &&
          `The stewards' own changes, which no Reviewer has seen, are in ${merged.stewardsDiffFile}.`,
        "The agents' reports are claims to test:",
        fence(merged.earlier.map(describeEarlier).join('\n\n')),
      ),
  );
}

export function coordinationSection(inbox: string): string {
  return section(
    'Working with the other agents',
    '`wave coord inbox` shows what they have sent you: read it before you finish. `wave coord post --kind request --target agent:<id> --summary "…"` asks one for something, and `--kind clarification-request` asks whoever knows. Answer with `--kind decision --depends-on <id>`.',
    inbox && fence(inbox),
  );
}
