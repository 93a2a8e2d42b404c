import type { ServiceDescriptor } from './descriptor.js';
import type { SchemaKit } from './schema-kit.js';

export const linear = {
  title: 'Linear',
  secrets: ['LINEAR_API_KEY'],
  environment: /^LINEAR_/,
  tracker: {
    settings: ({ z, text }: SchemaKit) => ({
      team: text.optional().describe("The Linear team's key or name"),
      project: text.optional().describe("A Linear project's name. Only its issues are drawn"),
      states: z
        .object({
          queued: text.describe('For a row that has not started. Default: Todo'),
          inFlight: text.describe('For a row at work. Default: In Progress'),
          inReview: text.describe('For an approved row. Default: In Review'),
          unclaimTarget: text.describe('For a parked row. Default: Backlog'),
          doneState: text.describe("For a landed row. Default: the team's first completed state"),
        })
        .partial()
        .optional()
        .describe("The names of the Linear team's workflow states"),
    }),
  },
} satisfies ServiceDescriptor;
