import { difference, uniq } from 'es-toolkit';
import { clip, printable } from '../../base/text.js';
import { loginFiles } from './logins.js';

/** Something that the sandbox blocked, and the line under `sandbox` that would allow it. */
export interface Denial {
  what: string;
  allow: string;
}

interface Limits {
  write: string[];
  hide: string[];
  read: string[];
  withheld: string[];
}

interface Machine {
  home: string;
  /** Whether the path exists outside the sandbox. */
  exists(path: string): boolean;
}

const MOST_OF_A_KIND = 4;
const PATH = /(?<![\w.:/~-])\/[^\s'"`‘’:,;\\()]+/g;
const READ_ONLY = /read-only file ?system|EROFS|operation not permitted/i;
// On macOS, a hidden file is one that is not permitted.
const MISSING =
  /operation not permitted|no such file|ENOENT|permission denied|EACCES|not found|cannot find|does not exist/i;
const UNSET = /not set|unset|missing|required|undefined|unbound|KeyError|must be set|replace env|variable not found/i;
const LOOPBACK_REFUSED = /ECONNREFUSED (?:127\.0\.0\.1|::1):(\d+)|connect to (?:localhost|127\.0\.0\.1) port (\d+)/;

const holds = (folders: string[], path: string): boolean =>
  folders.some((folder) => `${path}/`.startsWith(`${folder}/`));

/**
 * The proxy reports the hosts that it refused. Nothing reports a file or a variable, so those are read from the
 * program's own complaints.
 */
export function explainDenials(
  { write, hide, read, withheld }: Limits,
  refused: string[],
  output: string,
  { home, exists }: Machine,
): Denial[] {
  const lines = output.split(/\\n|\n/).map((line) => line.slice(0, 1000));
  const pathsWhere = (complaint: RegExp): string[] =>
    lines
      .filter((line) => complaint.test(line))
      .flatMap((line) => line.match(PATH)?.slice(-1) ?? [])
      .filter((path) => !holds(write, path));
  const isHidden = (path: string): boolean =>
    hide.some((folder) => {
      const shownWithin = read.filter((shown) => holds([folder], shown));
      return holds([folder], path) && !holds(shownWithin, path);
    });
  const unread = pathsWhere(MISSING).filter((path) => isHidden(path) && exists(path));
  const complaints = lines.filter((line) => UNSET.test(line));
  const words = new Set(complaints.join(' ').match(/\b[A-Z][A-Z\d]*_\w+/g));
  const some = (verb: string, key: string, found: string[]): Denial[] =>
    uniq(found)
      .slice(0, MOST_OF_A_KIND)
      .map((whole) => {
        const name = clip(printable(whole.startsWith(`${home}/`) ? `~${whole.slice(home.length)}` : whole), 200);
        return { what: `${verb} ${name}`, allow: `"${key}": [${JSON.stringify(name)}]` };
      });
  const hosts = refused.map((host) => host.replace(/:(443|80)$/, ''));
  const ports = lines.flatMap((line) => LOOPBACK_REFUSED.exec(line)?.slice(1).find(Boolean) ?? []);
  const localHosts = ports.map((port) => `localhost:${port}`);
  const unwritten = difference(pathsWhere(READ_ONLY), unread);
  const variables = withheld.filter((name) => words.has(name));
  return [
    ...some('Reaching', 'network', hosts),
    ...some("Reaching this machine's", 'network', localHosts),
    ...some('Writing', 'write', unwritten),
    ...some('Reading', 'read', unread),
    ...some(
      'A login for the registry, from',
      'read',
      loginFiles(lines, home).filter((path) => isHidden(path) && exists(path)),
    ),
    ...some('The variable', 'env', variables),
  ];
}

export function describeDenials(denials: readonly Denial[]): string {
  if (!denials.length) return '';
  const lines = denials.map(({ what, allow }) => `- ${what}: ${allow}`);
  const heading = 'The sandbox blocked these. To allow one, add its line under "sandbox" in wave.config.json:';
  return [heading, ...lines].join('\n');
}
