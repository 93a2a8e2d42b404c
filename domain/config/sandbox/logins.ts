// Recognises a package manager's complaint that a registry wants a login, which the sandbox withholds.

import { words } from '../../base/text.js';

/** Each complaint, and the files below the home where that tool's login may be. */
const LOGINS: [complaint: RegExp, files: string][] = [
  // npm's own registry answers that a private package does not exist.
  [
    /\b(E401|ENEEDAUTH|ERR_PNPM_FETCH_401)\b|Request failed \W*401|GET \S+ - 401|find package "@|\b404\b.*\/@[\w.-]+(%2f|\/)/i,
    '.npmrc',
  ],
  [/GET \S+ - 401/, '.bunfig.toml'],
  [/\bYN00(33|41)\b/, '.yarnrc.yml'],
  [/401 Error|User for \S+:/, '.config/pip/pip.conf .pip/pip.conf .netrc'],
  [/valid authentication credentials|client error \(401/, '.config/uv/uv.toml .netrc'],
  [/Authorization error accessing/, '.config/pypoetry/auth.toml .netrc'],
  [/reading https:\S+ 401|could not read Username/, '.netrc'],
  [/no token found|authenticated registries require/, '.cargo/credentials.toml'],
  [/Could not transfer.*\b(401|Unauthorized)\b/, '.m2/settings.xml'],
  [/Received status code 401|values for.* credentials|[Uu]sername must not be null/, '.gradle/gradle.properties'],
];

/** The files that may hold the login that these lines of output ask for. */
export const loginFiles = (lines: string[], home: string): string[] =>
  LOGINS.filter(([complaint]) => lines.some((line) => complaint.test(line)))
    .flatMap(([, files]) => words(files))
    .map((file) => `${home}/${file}`);
