import { waveHome } from '../../adapters/system/home.js';
import { isCredential, isSecret, loadSecrets, redact } from '../../adapters/system/secrets/secrets.js';
import { matters } from './fingerprint.js';

/** Settings that are no secret by their nature. Any other variable might be one, and is left out. */
const HARMLESS = [
  /^(PATH|LANG|LC_\w+|XDG_(CONFIG|CACHE|DATA|STATE)_HOME|WAVE_(TEMPORAL_BIN|METRICS_ADDRESS))$/,
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|(AUTHOR|COMMITTER)_NAME)$/,
  /^TEMPORAL_(ADDRESS|NAMESPACE|PROFILE|CONFIG_FILE|TLS|TLS_\w+_PATH|TLS_SERVER_NAME)$/,
];
/** The endings of harmless names, among the variables that matter to a wave. */
const HARMLESS_ENDING = /(_(DIR|FILE|HOME|CERTS|PROFILE|REGION|MODEL|EMAIL|BASE_URL|PROXY)|^GNUPGHOME)$|_USE_[A-Z]+$/i;
/** A password in an address with no scheme, which `redact` does not know, or a query. */
const SECRET_IN_ADDRESS = /^[^/\s]*:[^/\s]*@|^https?:\S*\?/;
/** Variables of which the login session has its own. */
const OF_THE_SESSION = /^(HOME|SSH_\w+)$/;

export interface LoginEnvironment {
  env: Record<string, string>;
  /** The `_CMD` variables that `env` carries. */
  commands: string[];
  /** The `_CMD` variables that `env` lacks, for credentials that are set only as values. */
  needs: string[];
  /** Other variables that matter to a wave, and that may hold a secret. */
  leftOut: string[];
}

/** What of this environment may be written into a file. */
export async function loginEnvironment(): Promise<LoginEnvironment> {
  await loadSecrets();
  const isCommand = (name: string): boolean => isCredential(name) && name.endsWith('_CMD');
  const isHarmless = (name: string): boolean =>
    HARMLESS.some((pattern) => pattern.test(name)) || (matters(name) && !isSecret(name) && HARMLESS_ENDING.test(name));
  const set = Object.entries(process.env).flatMap(([name, value]) => (value ? [[name, value] as const] : []));
  // A command such as `echo TOKEN` holds its secret, and so does a proxy's address with a password.
  const carried = set.filter(
    ([name, value]) =>
      (isCommand(name) || isHarmless(name)) && redact(value) === value && !SECRET_IN_ADDRESS.test(value),
  );
  const env: Record<string, string> = { ...Object.fromEntries(carried), WAVE_HOME: waveHome() };
  const missing = set.map(([name]) => name).filter((name) => !(name in env) && !OF_THE_SESSION.test(name));
  const needs = missing.filter(isCredential).map((name) => name.replace(/(_CMD)?$/, '_CMD'));
  return {
    env,
    commands: Object.keys(env).filter(isCommand).sort(),
    needs: [...new Set(needs)].filter((name) => !(name in env)).sort(),
    leftOut: missing.filter((name) => !isCredential(name) && (matters(name) || name.startsWith('TEMPORAL_'))).sort(),
  };
}
