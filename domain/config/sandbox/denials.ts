import { clip, printable } from '../../base/text.js';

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
  /** Outside the sandbox. */
  exists(path: string): boolean;
}

const MOST_OF_A_KIND = 4;
const PATH = /(?<![\w.:/~-])\/[^\s'"`‘’:,;\\()]+/g;
const READ_ONLY = /read-only file ?system|EROFS|operation not permitted/i;
// On macOS, a hidden file is one that is not permitted.
const MISSING =
  /operation not permitted|no such file|ENOENT|permission denied|EACCES|not found|cannot find|does not exist/i;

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
    hide.some(
      (folder) =>
        holds([folder], path) &&
        !holds(
          read.filter((own) => holds([folder], own)),
          path,
        ),
    );
  const unread = pathsWhere(MISSING).filter((path) => isHidden(path) && exists(path));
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
    ...some(
      'Writing',
      'write',
      pathsWhere(READ_ONLY).filter((path) => !unread.includes(path)),
    ),
    ...some('Reading', 'read', unread),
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
