// Which values of a settings file or an environment are secrets.

import { attempt } from 'es-toolkit';

/** Anything shorter is a placeholder, and would match ordinary words. */
export const SHORTEST_SECRET = 8;

export interface NamedSecret {
  /** What a message calls the secret. */
  name: string;
  value: string;
  /** Each character of the value stands for one byte. */
  isBinary?: boolean;
}

const SECRET_WORD =
  /(secret|token|password|passwd|passphrase|credential|(api|access|private)_?key|authorization|(^|_)(pass|pwd|pw))s?(_|\d|$)/;
/** Words that also name harmless things, as in `SORT_KEY=created_at`. */
const VAGUE_WORD = /(^|_)(key|pat|auth|salt|pepper|cookie)s?(_|\d|$)/;
const IDENTIFIER = /^[a-z_. -]{1,19}\d{0,2}$/i;
/** The ending of a name that describes a secret and holds none, as in `TOKEN_URL`. */
const ABOUT_A_SECRET =
  /_(id|name|user(name)?|email|file(name)?|path|dir|sock|ur[il]|host|domain|endpoint|region|type|mode|method|provider|header|prefix|alg(orithm)?|issuer|audience|scopes?|ttl|timeout|length|version|expir\w+|at|in|cmd|command|helper)s?$|(max|input|output)\w*_tokens$/;
const PUBLIC = /(^|_)(public|publishable)(_|$)/;
const RANDOM_BUT_OPEN =
  /(^|_)(sha\d*|hash|commit|rev(ision)?|digest|checksum|fingerprint|[gu]uid|sid|address|bucket)(_|$)/;

const STAND_IN =
  /^((my|the|a|an|some|super|top|very|not|dev|development|local|test|testing|default|root|admin|user|db|api|jwt|app|session|access|auth|secret|password|passwd|pass|pwd|token|key|value|string|here|foo|bar|postgres(ql)?|mysql|mongo|redis|guest|minio|ollama|lm|studio|sk|no|none|null|undefined|true|false|required|needed|optional|disabled|enabled|production|localhost)[\W_]?)+(1|12|123|1234|12345|123456)?!?$/i;
const TO_BE_REPLACED =
  /^(\w{1,4}[-_])?(your|insert|replace)[\W_]|change[\W_]?(me|this|it)|^(placeholder|example|dummy|redacted|x+|\*+|0?12345678\d{0,2})$|x{8}|^<.*>$|^\[.*\]$/i;
const REFERENCE = /^\$[A-Z\d_]+$|^%\w+%$|\$\{\w+(:?[-?][^}]*)?\}|^\$\(.*\)$|^\$?\{\{.*\}\}$|^<%.*%>$/;
const PATH = /^(~|\.{1,2})\/|^(\/[a-z\d_.@-]+)+\/?$|^[\w./ -]+\.(json|pem|key|p12|pfx|jks|keystore|txt|crt|ya?ml)$/;

/** Whether a value is a sample, such as `password` or `your-key-here`, or only points to the real value. */
export const isStandIn = (value: string): boolean =>
  (value.length <= 40 && STAND_IN.test(value)) || TO_BE_REPLACED.test(value) || REFERENCE.test(value);

/** Whether a value has a long run of mixed letters and digits, which nobody would write by chance. */
export const looksRandom = (value: string): boolean =>
  (value.match(/[a-z\d]{20,}/gi) ?? []).some((run) => /\d[a-z]+\d/i.test(run));

const inWords = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[\W_]+/g, '_')
    .toLowerCase();

const soundsSecret = (words: string, value: string): boolean =>
  (SECRET_WORD.test(words) || (VAGUE_WORD.test(words) && !IDENTIFIER.test(value))) &&
  !(ABOUT_A_SECRET.test(words) || PUBLIC.test(words) || words === 'pwd');

const decoded = (text: string): string => attempt(() => decodeURIComponent(text))[1] ?? text;

const USER_INFO = /:\/\/([^\s/:@]*)(?::([^\s/]*|(?!\d+\/)[^\s@]{0,200}))?@/;

/** The secret parts of an address, a connection string or a header. */
function credentialsIn(words: string, value: string): string[] {
  // USER_INFO looks far ahead from every "://", which is wasted on a value with no "@".
  const [, user = '', password] = (value.includes('@') && USER_INFO.exec(value)) || [];
  const parameters = [...value.matchAll(/[?&;] ?(\w{1,40})=([^\s&;]+)/g)].flatMap(([, name = '', given = '']) =>
    name === 'sig' || soundsSecret(inWords(name), given) ? [given] : [],
  );
  const hook = /(web)?hook/.test(words) ? /^https?:.*\/([^/?]+)/.exec(value)?.[1] : undefined;
  const tokens = [user, hook ?? ''].filter((part) => part.length >= 20 && /[\dA-Z]/.test(part));
  const bearers = value.match(/(?<=\b(?:Bearer|Basic) )[\w+/=.~-]{16,}/g)?.filter((token) => /\d/.test(token)) ?? [];
  return [...(password ? [password] : []), ...bearers, ...tokens, ...parameters].flatMap((part) => [
    part,
    decoded(part),
  ]);
}

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([^-]+(?:-[^-]+){0,8})-----END/g;

/** The bodies of the private keys in a text. The first and last lines are left out, since all keys share them. */
const privateKeysIn = (text: string): string[] =>
  [...text.matchAll(PRIVATE_KEY)].map(([, body = '']) => body.replaceAll('\\n', '\n').trim());

const isWorthKeeping = (value: string): boolean => value.length >= SHORTEST_SECRET && !isStandIn(value);

/** The secrets in one setting. With `byLooks`, a random value is one whatever its name. */
export function secretsOfSetting(name: string, value: string, byLooks: boolean): NamedSecret[] {
  if (value.length < SHORTEST_SECRET) return [];
  const words = inWords(name);
  const keys = privateKeysIn(value);
  const isOpen = PUBLIC.test(words) || ABOUT_A_SECRET.test(words) || RANDOM_BUT_OPEN.test(words);
  const isRandom = byLooks && !isOpen && /^[\w+/=.:-]+$/.test(value) && looksRandom(value);
  const isWhole =
    !keys.length && !PATH.test(value) && !/^\w+:\/\//.test(value) && (soundsSecret(words, value) || isRandom);
  const values = new Set([...(isWhole ? [value] : []), ...keys, ...credentialsIn(words, value)]);
  return [...values].filter(isWorthKeeping).map((secret) => ({ name, value: secret }));
}

const NAME = String.raw`(?<![\w.-])([\w.-]{1,100})`;
const QUOTED = String.raw`"((?:[^"\\\n]|\\.){0,8000})"|'([^'\n]{0,8000})'`;
/** A setting as JSON, TOML, XML's attributes and most languages write it, or PHP's `define('NAME', '…')`. */
const QUOTED_SETTING = new RegExp(
  String.raw`${NAME}(?:["']?\]?[ \t]{0,40}(?:=>|[:=])|',)[ \t]{0,40}(?:${QUOTED})`,
  'g',
);
/** A setting as `.env`, YAML, INI, `.npmrc` and `.properties` write it. */
const BARE_SETTING = /^[ \t]*(?:export |- |\/\/\S*:)?([\w.-]{1,100})[ \t]*(?:=|:[ \t])[ \t]*([^\s"'].*)$/gm;
const ELEMENT = /<([\w.-]{1,100})>([^<\n]+)<\//g;
const NETRC = /^(?:machine .*|[ \t]*)\b(password) (\S+)$/gm;

const CODE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|java|kts?|swift|dart|exs?|cs)$/;

const unescaped = (text: string): string => attempt((): string => JSON.parse(`"${text}"`))[1] ?? text;

function settingsIn(path: string, text: string): NamedSecret[] {
  // In a program, what is not quoted is an expression.
  const patterns = CODE.test(path) ? [QUOTED_SETTING] : [QUOTED_SETTING, BARE_SETTING, ELEMENT, NETRC];
  return patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].map(([, name = '', value = '', singlyQuoted]) => ({
      name,
      value: singlyQuoted ?? (pattern === QUOTED_SETTING ? unescaped(value) : (value.split(/\s#/)[0] ?? '').trim()),
    })),
  );
}

/** The secrets in a file that the user keeps out of git, each named with its place. */
export function secretsOfFile(path: string, text: string): NamedSecret[] {
  const whole = (values: string[]): NamedSecret[] => values.map((value) => ({ name: `the key in ${path}`, value }));
  const word = /^[\w+/.:-]+=*$/.exec(text.trim())?.[0] ?? '';
  const isKey = isWorthKeeping(word) && (looksRandom(word) || SECRET_WORD.test(inWords(path)));
  const settings = settingsIn(path, text)
    .filter(({ value }) => !/^-----BEGIN [A-Z ]*-----$/.test(value))
    .flatMap(({ name, value }) => secretsOfSetting(name, value, /^[A-Z][A-Z\d_]*$/.test(name)))
    .map(({ name, value }) => ({ name: `${name} of ${path}`, value }));
  return [...settings, ...whole([...privateKeysIn(text), ...(isKey ? [word] : [])])];
}
