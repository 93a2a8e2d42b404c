import { uniq } from 'es-toolkit';
import { z } from 'zod';
import { FORGE_KINDS, type ForgeKind, forgeTraits } from './descriptors/services.js';

export const ApiUrl = z
  .string()
  .regex(
    /^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/i,
    'must be a URL that starts with http:// or https://, with no password in it',
  );

/** A repository's name on one of these forges. */
export function repoNameOn(kinds: readonly ForgeKind[]): z.ZodString {
  const names = uniq(kinds.map((kind) => forgeTraits(kind).repoName));
  const anyOf = new RegExp(names.map(({ pattern }) => `^${pattern.source}$`).join('|'));
  return z.string().regex(anyOf, `must be written as ${names.map(({ form }) => `"${form}"`).join(' or ')}`);
}

/** The forge may be known only from origin, so `addressOf` checks the name again for the forge that is meant. */
export const RepoName = repoNameOn(FORGE_KINDS);

/** The configuration's `host`: where pull requests go. */
export const DeliveryConfig = z.object({
  kind: z
    .enum(['local', 'git', ...FORGE_KINDS])
    .optional()
    .describe("The default is origin's forge, if Wave knows it, else local, which pushes nothing"),
  apiUrl: ApiUrl.optional().describe("The forge's API, where it is not the one that origin implies"),
  repo: RepoName.optional().describe(
    "The repository's name on the forge, such as owner/name. The default is read from origin",
  ),
  mergeMethod: z
    .enum(['auto', 'merge', 'squash', 'rebase'])
    .default('auto')
    .describe('How a forge merges a PR. auto is the first of the others that it allows'),
  ci: z.enum(['required', 'none']).default('required').describe('none lets a PR land on which no CI has reported'),
  ciGraceMinutes: z.number().positive().default(10).describe('How long a landing waits for CI to report at all'),
  ciSettleSeconds: z
    .number()
    .min(0)
    .default(60)
    .describe('How long after a push every check has to register, before a pass counts'),
  ignoreChecks: z
    .array(z.string().min(1))
    .optional()
    .describe('Checks that neither stop nor hold a PR, by name. * stands for any text'),
  autoRevise: z.int().min(0).default(0).describe('Revisions that a row gets unasked, for failed CI or a review'),
  replies: z
    .union([z.boolean(), z.literal('self')])
    .default(true)
    .describe('Take a /wave comment as a decision. "self" also takes those of the token\'s own user with no sandbox'),
  reviewBots: z.array(z.string()).optional().describe('The bots whose comments on a PR count'),
  pollSeconds: z.number().positive().default(60).describe('The pause between two looks at the open PRs'),
});
export type DeliveryConfig = z.infer<typeof DeliveryConfig>;
