import { z } from 'zod';

const texts = z.array(z.string());
const decisionIds = z.array(z.string()).describe('Ids such as D004');

/** What the roles of a war room add to a Worker's report. */
export const RoomResults = z.object({
  assumption: z.string().describe('The riskiest assumption, which you tested'),
  result: z.enum(['PASS', 'FAIL']),
  decisions: z.array(
    z.object({
      what: z.string(),
      why: z.string(),
      buildsOn: decisionIds,
      replaces: z.string().nullable().describe('The id of the killed decision that this one replaces'),
    }),
  ),
  mitigations: z.array(z.object({ decision: z.string(), mitigation: z.string() })),
  pivot: z.object({ what: z.string(), why: z.string(), voids: decisionIds }).nullable(),
  challenges: z.array(
    z.object({
      decision: z.string(),
      attack: z.string(),
      ruling: z.enum(['SURVIVE', 'WOUNDED', 'KILLED']),
      counterProposal: z.string().nullable(),
    }),
  ),
  contradictions: texts,
  wentWell: texts,
  wentWrong: texts,
  rootCauses: texts,
  lessons: texts,
});
export type RoomResults = z.infer<typeof RoomResults>;
