// Every agent plays a role, which fixes the schema of its result and whether it may edit files. The rest of this folder
// is what holds for any agent CLI: which one to choose (choice.ts), how a run can end (outcome.ts, faults.ts), and how
// its cost is counted (spending.ts). Running one is the job of adapters/agents/.

import { isPlainObject, mapValues } from 'es-toolkit';
import { z } from 'zod';
import { clip, listed } from '../base/text.js';
import { Claims } from '../task/claims.js';
import type { PartRole } from '../task/part.js';
import type { RowSpec } from '../task/plan-row.js';
import { withMarkers } from './markers.js';
import {
  PartReport,
  PlannerResult,
  type Report,
  ReviewerVerdict,
  type RoleName,
  type RoleResults,
  WorkerReport,
} from './results.js';
import { RoomResults } from './room-results.js';

/** `edit`: a shell and the editing tools. `shell`: a shell alone, which may write in a checkout that is thrown away. */
export type Access = 'edit' | 'shell';

interface Role<Result> {
  schema: z.ZodType<Result>;
  access: Access;
  /** The markers that the agent prints count as its result. */
  markers?: true;
  /** The role's result never enters a workflow's history, so it is never shortened. */
  outsideHistory?: true;
  /** What is wrong with a result that fits the schema, if anything. */
  faultOf?(result: Result, criteria: string[]): string | null;
}

function reportWith(shape: z.ZodRawShape, fields: string[]): z.ZodType<Report> {
  const added = Object.entries(shape).filter(([name]) => fields.includes(name));
  return z.object({ ...Object.fromEntries(added), ...PartReport.shape });
}

function closing(...own: (keyof Claims)[]): Role<Report> {
  const fields = ['proof', 'docDelta', 'components', 'gaps', 'deployments', ...own];
  return { schema: reportWith(Claims.shape, fields), access: 'edit', markers: true };
}

function inRoom(...fields: (keyof RoomResults)[]): Role<Report> {
  return { schema: reportWith(RoomResults.shape, fields), access: 'edit' };
}

export const ROLES: { [Name in RoleName]: Role<RoleResults[Name]> } = {
  planner: { schema: PlannerResult, access: 'shell', outsideHistory: true },
  worker: { schema: WorkerReport, access: 'edit', faultOf: unnamedOriginal },
  reviewer: { schema: ReviewerVerdict, access: 'shell', faultOf: ungradedCriteria },
  design: closing(),
  implementer: closing(),
  evaluation: closing('verdict'),
  security: closing('verdict'),
  infra: closing(),
  'deploy-verifier': closing(),
  integration: closing('integration'),
  documentation: closing('docClosure'),
  evaluator: closing('gate', 'verdict'),
  prover: inRoom('assumption', 'result'),
  specialist: inRoom('decisions', 'mitigations', 'pivot'),
  chaos: inRoom('challenges', 'contradictions'),
  consolidator: inRoom(),
  historian: inRoom('wentWell', 'wentWrong', 'rootCauses', 'lessons'),
};

/** The role of a row's first agent. */
export const roleOf = ({ part }: Pick<RowSpec, 'part'>): Exclude<PartRole, 'delivery'> | 'worker' =>
  !part || part.role === 'delivery' ? 'worker' : part.role;

/** The name by which programs and the configuration know a role. An implementer is a Worker that also gives proof. */
export const publicName = (role: RoleName): string => (role === 'implementer' ? 'worker' : role);

export function resultJsonSchema(role: RoleName): object {
  // Claude Code refuses zod's default dialect, and no CLI needs to be told one.
  const { $schema: _, ...schema } = z.toJSONSchema(ROLES[role].schema, { target: 'draft-7' });
  return schema;
}

/** For a CLI that takes no schema, and gives its result as its last message. */
export const askingForResult = (prompt: string, schema: object): string =>
  `${prompt}\n\nYour last message must be one JSON object that fits this schema, and nothing else:\n${JSON.stringify(schema)}\n`;

export const reminderOf = (fault: string): string =>
  `You gave no valid result: ${fault}. Give it now, as JSON that fits the schema.`;

/** OpenAI's strict rules want every property to be required. */
export function withAllRequired(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withAllRequired);
  if (!isPlainObject(schema)) return schema;
  const parts = mapValues(schema, withAllRequired);
  return parts.type === 'object' ? { ...parts, required: Object.keys(parts.properties ?? {}) } : parts;
}

/** Checks an agent's answer: a value, or text that holds JSON. */
export function readResult<Name extends RoleName>(
  role: Name,
  answer: unknown,
  criteria: string[],
  said: readonly string[] = [],
): { result: RoleResults[Name] } | { fault: string } {
  const { schema, faultOf, markers }: Role<RoleResults[Name]> = ROLES[role];
  const typed = typeof answer === 'string' ? findJson(answer) : answer;
  const value = markers ? withMarkers(typed, said) : typed;
  if (value === undefined) return { fault: answer === undefined ? 'there was none' : 'it is not a JSON object' };
  const parsed = schema.safeParse(withBlanks(schema, value));
  if (!parsed.success) {
    const issues = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the result'}: ${message}`);
    return { fault: clip(issues.join('; '), 1000) };
  }
  const fault = faultOf?.(parsed.data, criteria);
  return fault ? { fault } : { result: parsed.data };
}

/** The object that a text ends with. Models put prose before it, and a fence around it. */
export function findJson(text: string): unknown {
  const body = text.slice(0, text.lastIndexOf('}') + 1);
  const starts = [...body.matchAll(/\{\s*"/g)].slice(0, 200);
  for (const { index } of starts) {
    try {
      return JSON.parse(body.slice(index));
    } catch {
      // This brace belonged to the prose, so try the next.
    }
  }
  return undefined;
}

/** Reads a missing list as empty, and a missing nullable field as null. */
function withBlanks(schema: unknown, value: unknown): unknown {
  if (schema instanceof z.ZodNullable) return value ?? null;
  if (schema instanceof z.ZodArray) {
    return Array.isArray(value) ? value.map((item) => withBlanks(schema.element, item)) : (value ?? []);
  }
  if (!(schema instanceof z.ZodObject) || typeof value !== 'object' || value === null) return value;
  const fields = value as Record<string, unknown>;
  const filled = Object.entries(schema.shape).map(([key, field]) => [key, withBlanks(field, fields[key])]);
  return Object.fromEntries(filled.filter(([, field]) => field !== undefined));
}

function unnamedOriginal({ outcome, of }: Report): string | null {
  return outcome === 'duplicate' && !of?.trim() ? 'a duplicate must name the other row or PR in "of"' : null;
}

function ungradedCriteria(verdict: ReviewerVerdict, criteria: string[]): string | null {
  if (verdict.verdict !== 'approve') return null;
  const graded = new Set(verdict.criteria.map(({ number }) => number));
  const missing = criteria.map((_, index) => index + 1).filter((number) => !graded.has(number));
  if (missing.length === 0) return null;
  return `an approval must grade every criterion, and this one leaves out ${listed(missing.map(String))}`;
}
