// Reads the hosts of package registries from settings, manifests and lock files.

import { uniq } from 'es-toolkit';

/** The hosts of the addresses in a text. */
export function hostsIn(text: string): string[] {
  const urls = uniq(text.match(/https?:\/\/[^\s"'\\,|<>)/]+/g) ?? [])
    .filter((url) => URL.canParse(url))
    .map((url) => new URL(url));
  const named = urls.filter(({ hostname }) => /^[\w.-]+$/.test(hostname));
  return uniq(named.map((url) => `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`));
}

/** A setting's line, or an address that continues one. */
const SETTING = /^[^#;\n]*(registry|index|url|find-links).*|^[ \t]+"?https?:.*/gim;

/** For each kind of file, the parts that say where packages come from. The rest may name any host at all. */
const SOURCES: [file: RegExp, parts: RegExp][] = [
  [/(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.?bunfig\.toml|pnpm\/rc|pip\.conf|uv\.toml|\.cargo\/config(\.toml)?)$/, SETTING],
  [/(^|\/)pnpm-workspace\.yaml$/, /^registr(y|ies):.*(\n[ \t].*)*/gm],
  [/(^|\/)(yarn\.lock|package-lock\.json|pnpm-lock\.yaml)$/, /(resolved"?:? "|tarball: )https:\/\/[\w.:-]+/g],
  [/(^|\/)(uv|poetry|Cargo)\.lock$/, /((registry|url) = "|"sparse\+)https:\/\/[\w.:-]+/g],
  [/(^|\/)pyproject\.toml$/, /^\[\[tool\.(uv\.index|poetry\.source)\]\].*(\n(?!\[).*)*|^(extra-)?index-url\b.*/gm],
  [/requirements[^/]*(\/[^/]+)?\.(txt|in)$/, /^(-i|-f|--(extra-)?index-url|--find-links)\b.*/gm],
  [/(^|\/)(pom|settings)\.xml$/, /<(mirrors|repositories|pluginRepositories)>.*?<\/\1>/gs],
  [/\.gradle(\.kts)?$/, /\bmaven\s*(\([^)]*|\{[^}]*)/g],
  [/(^|\/)(maven|gradle)-wrapper\.properties$/, /^(distribution|wrapper)Url\b.*/gm],
];

/** Comments, and the place that a Gradle build publishes to. */
const UNUSED = /<!--.*?-->|^[ \t]*\/\/[^\n]*|^([ \t]*)publishing\s*\{.*?^\1\}/gms;

export const namesHosts = (path: string): boolean => SOURCES.some(([file]) => file.test(path));

export function hostsNamedIn(path: string, text: string): string[] {
  const parts = SOURCES.find(([file]) => file.test(path))?.[1];
  const plain = text.replace(/^\uFEFF|\r/g, '').replaceAll('\\:', ':');
  return parts ? hostsIn(plain.replace(UNUSED, '').match(parts)?.join('\n') ?? '') : [];
}

const FORGES = /(^|\.)(github\.com|githubusercontent\.com|gitlab\.com|bitbucket\.org|codeberg\.org|gitee\.com)$/;
const BUCKETS =
  /(^|\.)(s3([.-][\w.-]+)?\.amazonaws\.com|storage\.googleapis\.com|core\.windows\.net|cloudflarestorage\.com|digitaloceanspaces\.com)$/;

/** Whether anyone with an account could have an agent store data there. `remotes` are the repository's own forges. */
export function isGeneralPurpose(host: string, remotes: string[]): boolean {
  const name = host.replace(/:\d+$/, '');
  const isOwnForge = remotes.some((url) =>
    url.startsWith('http') ? hostsIn(url).includes(host) : /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)/.exec(url)?.[1] === name,
  );
  // A forge's subdomain for packages serves nothing else.
  return isOwnForge || BUCKETS.test(name) || (FORGES.test(name) && !name.includes('.pkg.'));
}
