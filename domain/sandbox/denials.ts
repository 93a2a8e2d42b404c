import { clip, printable } from '../text.js';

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

const MOST_OF_A_KIND = 4;
const PATH = /(?<![\w.:/~-])\/[^\s'"`‘’:,;\\()]+/g;
const READ_ONLY = /read-only file ?system|EROFS|operation not permitted/i;
const MISSING = /no such file|ENOENT|permission denied|EACCES|not found|cannot find|does not exist/i;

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
  home: string,
): Denial[] {
  const lines = output.split(/\\n|\n/).map((line) => line.slice(0, 1000));
  const pathsWhere = (complaint: RegExp): string[] =>
    lines
      .filter((line) => complaint.test(line))
      .flatMap((line) => line.match(PATH)?.slice(-1) ?? [])
      .filter((path) => !holds(write, path));
  // The temporary folder is hidden only in that each sandbox has its own.
  const secrets = hide.filter((path) => path !== '/tmp');
  const isHidden = (path: string): boolean =>
    secrets.some(
      (folder) =>
        holds([folder], path) &&
        !holds(
          read.filter((own) => holds([folder], own)),
          path,
        ),
    );
  const complaints = lines.filter((line) =>
    /not set|unset|missing|required|undefined|unbound|KeyError|must be set/i.test(line),
  );
  const words = new Set(complaints.join(' ').match(/\b[A-Z][A-Z\d]*_\w+/g));
  const some = (verb: string, key: string, found: string[]): Denial[] =>
    [...new Set(found)].slice(0, MOST_OF_A_KIND).map((whole) => {
      const name = clip(printable(whole.startsWith(`${home}/`) ? `~${whole.slice(home.length)}` : whole), 200);
      return { what: `${verb} ${name}`, allow: `"${key}": [${JSON.stringify(name)}]` };
    });
  const loopback = lines.flatMap(
    (line) =>
      /ECONNREFUSED (?:127\.0\.0\.1|::1):(\d+)|connect to (?:localhost|127\.0\.0\.1) port (\d+)/
        .exec(line)
        ?.slice(1)
        .find(Boolean) ?? [],
  );
  return [
    ...some(
      'Reaching',
      'network',
      refused.map((host) => host.replace(/:(443|80)$/, '')),
    ),
    ...some(
      "Reaching this machine's",
      'network',
      loopback.map((port) => `localhost:${port}`),
    ),
    ...some('Writing', 'write', pathsWhere(READ_ONLY)),
    ...some('Reading', 'read', pathsWhere(MISSING).filter(isHidden)),
    ...some(
      'The variable',
      'env',
      withheld.filter((name) => words.has(name)),
    ),
  ];
}

export function describeDenials(denials: readonly Denial[]): string {
  if (!denials.length) return '';
  const lines = denials.map(({ what, allow }) => `- ${what}: ${allow}`);
  return ['The sandbox blocked these. To allow one, add its line under "sandbox" in wave.config.json:', ...lines].join(
    '\n',
  );
}
