import type { MergeMethod } from '../forge/forge.js';
import { nullOn } from '../http/refusal.js';
import type { GitHub } from './api.js';

/** What rulesets and classic protection together ask of a branch. */
export interface BranchRules {
  tip: string;
  isProtected: boolean;
  hasReviewRules: boolean;
  hasMergeQueue: boolean;
  requiredChecks: string[];
  methods: Record<MergeMethod, boolean>;
}

// REST tells only an administrator of classic protection.
const CLASSIC = `query($owner: String!, $repo: String!, $branch: String!, $ref: String!) { repository(owner: $owner, name: $repo) {
  mergeQueue(branch: $branch) { id } ref(qualifiedName: $ref) { refUpdateRule { requiresLinearHistory } } } }`;

interface Classic {
  mergeQueue: object | null;
  ref: { refUpdateRule: { requiresLinearHistory: boolean } | null } | null;
}

export async function readRules(github: GitHub, branch: string): Promise<BranchRules> {
  const { octokit, at } = github;
  const repository = await github.repository();
  const { commit, protection, protected: isProtected } = (await octokit.repos.getBranch({ ...at, branch })).data;
  // Rulesets are missing from older servers, and from private repositories on the free plan.
  const rules =
    (await octokit.paginate(octokit.repos.getBranchRules, { ...at, branch, per_page: 100 }).catch(nullOn(403, 404))) ??
    [];
  // An older server refuses the query, since it knows no merge queues.
  const classic = isProtected
    ? (
        await github
          .graphql<{ repository: Classic }>(CLASSIC, { ...at, branch, ref: `refs/heads/${branch}` })
          .catch(nullOn(200))
      )?.repository
    : null;

  const has = (wanted: string): boolean => rules.some(({ type }) => type === wanted);
  const allows = (method: MergeMethod, setting: boolean | undefined): boolean =>
    setting !== false &&
    rules.every(
      (rule) => rule.type !== 'pull_request' || (rule.parameters?.allowed_merge_methods?.includes(method) ?? true),
    );
  const isLinear = has('required_linear_history') || classic?.ref?.refUpdateRule?.requiresLinearHistory;
  const checks = protection.required_status_checks;
  return {
    tip: commit.sha,
    isProtected,
    hasReviewRules: has('pull_request'),
    hasMergeQueue: has('merge_queue') || Boolean(classic?.mergeQueue),
    requiredChecks: [
      ...(checks && checks.enforcement_level !== 'off' ? checks.contexts : []),
      ...rules.flatMap((rule) =>
        rule.type === 'required_status_checks'
          ? (rule.parameters?.required_status_checks.map(({ context }) => context) ?? [])
          : [],
      ),
    ],
    methods: {
      merge: !isLinear && allows('merge', repository.allow_merge_commit),
      squash: allows('squash', repository.allow_squash_merge),
      rebase: allows('rebase', repository.allow_rebase_merge),
    },
  };
}
