import { isStandIn } from '../../../domain/base/secrets/values.js';

/** Text that has the shape of a secret. */
interface Match {
  /** Such as `github`, or `privatekey`. */
  kind: string;
  value: string;
}

export type FindMatches = (text: string, path?: string) => Match[];

/** As much of secretlint's interface for rules as its own rules use. */
interface Rule {
  meta: { id: string; type: string };
  create(
    context: {
      createTranslator(): (id: string, quoted: Record<string, string>) => string[];
      report(finding: { message: string[] }): void;
    },
    options: object,
  ): { file(source: { content: string; filePath: string; ext: string }): void };
}

const ADDRESS = /^[\w:+]+:\/\/[^:]*:([^@]*)@([\w.-]*)/;
const SAMPLE_HOST = /^(127\.|0\.0\.0\.0$)|(^|\.)(localhost|example(\.(com|org|net))?|test|invalid)$/i;

/** Cuts a URL after its host, so that an edit to its path makes no new match. A sample URL is no match at all. */
function secretPartOf(value: string): string[] {
  const [address, password = '', host = ''] = ADDRESS.exec(value) ?? [];
  if (!address) return [value];
  return SAMPLE_HOST.test(host) || isStandIn(password) ? [] : [address];
}

/**
 * Secretlint's recommended rules, less the filter that obeys `secretlint-disable`. The rules are called directly, since
 * `lintSource` keeps a profile of every call for the life of the process, and its messages quote the secret.
 */
export async function loadPatterns(): Promise<FindMatches> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  const scanners = (rules as unknown as Rule[]).filter(({ meta }) => !meta.id.endsWith('filter-comments'));
  return (content, filePath = 'text') => {
    const matches: Match[] = [];
    for (const rule of scanners) {
      const kind = rule.meta.id.replace(/.*-rule-/, '');
      const report = ({ message: [value = ''] }: { message: string[] }): void =>
        void matches.push(...secretPartOf(value).map((part) => ({ kind, value: part })));
      const context = { createTranslator: () => (_: string, quoted: object) => Object.values(quoted), report };
      // Given an extension, one rule would read that path from the disk.
      rule.create(context, {}).file({ content, filePath, ext: '' });
    }
    return matches;
  };
}
