import { z } from 'zod';
import type { Claims } from '../task/claims.js';
import type { PartRole } from '../task/part.js';
import { Risk } from '../task/plan-row.js';
import type { RoomResults } from './room-results.js';

// The results that agents must give. The schemas are flat, to be valid under OpenAI's strict rules. A custom agent may
// leave out what is optional.

const asides = {
  notes: z.array(z.string()).optional().describe('Worth knowing, and needing no decision'),
  followUps: z
    .array(z.object({ title: z.string(), detail: z.string() }))
    .optional()
    .describe('Work that you noticed and left alone'),
};
export const AgentQuestion = z.object({
  question: z.string(),
  options: z.array(z.string()).describe('Possible answers, your own choice first'),
});
export type AgentQuestion = z.infer<typeof AgentQuestion>;

/** The report of a role whose work another row gathers, and which therefore always has something to do. */
export const PartReport = z.object({
  outcome: z.enum(['done', 'done-with-concerns', 'needs-context', 'blocked']),
  ...asides,
  description: z
    .string()
    .nullish()
    .describe("For a teammate, in Markdown: what the whole change does and why. It is the PR's text"),
  answers: z
    .array(z.object({ point: z.int(), text: z.string() }))
    .optional()
    .describe('After the first round: what you did about each numbered point, or why nothing'),
  title: z.string().nullish().describe("A commit subject for the whole change, in the style of the project's own"),
  summary: z.string(),
  judgmentCalls: z.array(z.string()),
  reviewerFocusItems: z.array(z.string()),
  questions: z.array(AgentQuestion),
});

export const WorkerReport = PartReport.extend({
  outcome: z.enum([...PartReport.shape.outcome.options, 'already-done', 'duplicate']),
  of: z.string().nullish().describe('For "duplicate": the id of the other row, or the number of the open PR'),
});
export type WorkerReport = z.infer<typeof WorkerReport>;

export const ReviewerVerdict = z.object({
  verdict: z.enum(['approve', 'changes-requested', 'questions-blocking']),
  summary: z.string(),
  criteria: z.array(
    z.object({ number: z.int(), met: z.enum(['met', 'partial', 'not-met', 'deferred']), evidence: z.string() }),
  ),
  findings: z.array(
    z.object({
      severity: z.enum(['blocking', 'advisory']),
      file: z.string().nullable(),
      line: z.int().nullish().describe('In the changed file'),
      text: z.string(),
    }),
  ),
  ...asides,
  lessons: z
    .array(z.object({ text: z.string(), file: z.string(), line: z.int() }))
    .optional()
    .describe('Only where the brief asks for them'),
  reviewerFocusItems: z.array(z.string()),
  questions: z.array(AgentQuestion),
});
export type ReviewerVerdict = z.infer<typeof ReviewerVerdict>;

export const describeFinding = ({ file, line, text }: ReviewerVerdict['findings'][number]): string =>
  file ? `${file}${line ? `:${line}` : ''}: ${text}` : text;

/** A Worker's report, with whatever its role adds. */
export type Report = WorkerReport & Partial<Claims & RoomResults>;

const DraftRow = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  files: z.array(z.string()),
  risk: Risk,
  criteria: z.array(z.string()),
  waitsOn: z.array(z.string()),
  check: z.string().nullable(),
});
export type DraftRow = z.infer<typeof DraftRow>;

export const PlannerResult = z.object({
  title: z.string(),
  summary: z.string(),
  rows: z.array(DraftRow),
  tooVague: z.array(z.string()).optional().describe('For each task that is too vague to draft, what a person must say'),
});
export type PlannerResult = z.infer<typeof PlannerResult>;

export interface RoleResults extends Record<Exclude<PartRole, 'delivery'>, Report> {
  planner: PlannerResult;
  worker: Report;
  reviewer: ReviewerVerdict;
}
export type RoleName = keyof RoleResults;
