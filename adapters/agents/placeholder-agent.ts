// The program behind the `local` executor. It speaks the protocol of `custom`.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Report, RoleResults } from '../../domain/agents/results.js';
import type { Part } from '../../domain/task/part.js';
import type { AgentTask } from './request.js';

const { WAVE_ROLE, WAVE_TASK = '', WAVE_RESULT = '' } = process.env;
const task = JSON.parse(readFileSync(WAVE_TASK, 'utf8')) as AgentTask;

const NOTE = `Placeholder for ${task.id}, written by Wave's local executor.\n`;
const PLAN = `# Placeholder\n\n| id | Waits on | state | proof |\n|---|---|---|---|\n| P1 | - | not started | |\n\n## P1: Placeholder\n\nOwns: \`placeholder.md\`\n\n- [ ] ${NOTE}`;
/** The roles that write. The others judge, and need change no file. */
const AUTHORS = ['design', 'implementer', 'delivery', 'documentation', 'prover', 'specialist', 'consolidator'];

const ACTS: { [Role in 'planner' | 'worker' | 'reviewer']: () => RoleResults[Role] } = {
  planner: () => ({ title: 'Placeholder', summary: 'No model ran, so nothing was drafted.', rows: [] }),
  worker: () => {
    const paths = writePlaceholders(task.part);
    const did = paths.length > 0 ? `wrote a placeholder in ${paths.join(', ')}` : 'gave a placeholder result';
    return {
      outcome: 'done-with-concerns',
      summary: `The local executor ${did}. No model ran, and the task was not done.`,
      judgmentCalls: [],
      reviewerFocusItems: [],
      questions: [],
      ...(task.part && claimsFor(task.part, paths)),
    };
  },
  reviewer: () => ({
    verdict: 'approve',
    summary: 'The local executor gave a placeholder approval. No model ran, and nothing was reviewed.',
    criteria: task.criteria.map((_, index) => ({ number: index + 1, met: 'deferred', evidence: 'Not checked.' })),
    findings: [],
    reviewerFocusItems: [],
    questions: [],
  }),
};

const result = ACTS[WAVE_ROLE === 'planner' || WAVE_ROLE === 'reviewer' ? WAVE_ROLE : 'worker']();
console.log(result.summary);
writeFileSync(WAVE_RESULT, JSON.stringify({ ...result, costUsd: 0 }));

/** The row's first plain file, or a new file in its first folder. */
function placeholderPath(): string {
  const name = `${task.id}.placeholder.md`;
  const entries = task.files.map((entry) => entry.replace(/ \(.*\)$/, '').replace(/\/\*\*$/, '/'));
  const path = entries.find((entry) => !/[*?{]/.test(entry));
  if (!path) return name;
  return path.endsWith('/') || existsSync(`${path}/.`) ? join(path, name) : path;
}

/** Writes a placeholder in each file that the row owes. A file that exists only gains an empty line. */
function writePlaceholders(part: Part | undefined): string[] {
  const own = !part || AUTHORS.includes(part.role) ? [placeholderPath()] : [];
  const paths = [...new Set([...own, ...(part?.deliverables ?? []), ...(part?.plan ? [part.plan] : [])])];
  for (const path of paths) {
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, existsSync(path) ? '\n' : path === part?.plan ? PLAN : NOTE);
  }
  // A matrix that was never committed is missing here, which the row's gate reports.
  if (part?.matrix && existsSync(part.matrix.path)) advance(part.matrix);
  return paths;
}

function advance({ path, promotions }: NonNullable<Part['matrix']>): void {
  const matrix = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  const behind = promotions.filter(({ component, level }) => matrix.components[component].currentLevel !== level);
  for (const { component, level } of behind) matrix.components[component].currentLevel = level;
  if (behind.length > 0) writeFileSync(path, `${JSON.stringify(matrix, null, 2)}\n`);
}

/** Whatever lets each role pass. The role's schema keeps the fields that are its own. */
function claimsFor({ role, contract, promotions = [], owes = [] }: Part, paths: string[]): Partial<Report> {
  const owed = (wanted: string): string[] => owes.filter(({ duty }) => duty === wanted).map(({ decision }) => decision);
  return {
    proof: contract ? { ...contract, state: 'met' } : null,
    docDelta: { state: contract?.docImpact ?? 'none', paths: [] },
    components: promotions.map((promotion) => ({ ...promotion, state: 'met' })),
    deployments: role === 'deploy-verifier' ? [{ service: 'placeholder', state: 'healthy' }] : [],
    integration: { state: 'ready-for-doc-closure', claims: 0, conflicts: 0, blockers: 0 },
    docClosure: { state: 'closed', paths },
    gate: { architecture: 'pass', integration: 'pass', durability: 'pass', live: 'pass', docs: 'pass' },
    verdict: 'pass',
    assumption: 'A placeholder: nothing was tested.',
    result: 'PASS',
    challenges: owed('judge').map((decision) => ({ decision, attack: NOTE, ruling: 'SURVIVE', counterProposal: null })),
    mitigations: owed('mitigate').map((decision) => ({ decision, mitigation: NOTE })),
    decisions: owed('replace').map((replaces) => ({ what: NOTE, why: 'No model ran.', buildsOn: [], replaces })),
  };
}
