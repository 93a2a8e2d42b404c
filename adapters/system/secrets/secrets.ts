// Secrets stay out of history, logs, briefs and the reach of agents. This file knows every secret that Wave can name:
// its own credentials, the models' keys, the agents' logins and the project's. It withholds Wave's own from child
// processes, and masks all of them, plain or encoded, in text. For text that leaves the machine, outgoing.ts also masks
// whatever merely has the shape of a secret.

import { WaveError } from '../../../domain/base/errors.js';
import { mask, maskValues } from '../../../domain/base/redaction.js';
import { isStandIn, type NamedSecret, SHORTEST_SECRET } from '../../../domain/base/secrets/values.js';
import { AGENT_CLIS } from '../../../domain/config/descriptors/clis.js';
import { SERVICES } from '../../../domain/config/descriptors/services.js';
import { remembered } from '../remembered.js';
import { formsOf } from './forms.js';
import { loginSecrets } from './login-secrets.js';
import { printedSecret } from './printed-secret.js';

/** Wave's own credentials. Each may also be given as `NAME_CMD`. */
const CREDENTIALS = new Set(
  Object.values(SERVICES).flatMap(({ secrets, otherSecrets = [] }) => [...secrets, ...otherSecrets]),
);
const MODEL_KEYS = new Set(Object.values(AGENT_CLIS).flatMap(({ secrets }) => secrets));
// Matches the secrets of programs that Wave knows nothing of, and Temporal's.
const SECRET_NAME = /_(TOKEN|API_KEY|SECRET_ACCESS_KEY)$|^AWS_BEARER_TOKEN_|^TEMPORAL_.*(KEY_DATA|AUTH|AUTHORIZATION)$/;
// A looked-up token may expire while a wave is open.
const LOOKUP_FRESH_MS = 5 * 60_000;

/** Each value that a credential's command has printed, with the name of its variable. */
const lookedUp = new Map<string, string>();
const ofProjects = new Set<string>();
let lastForms = { key: '', forms: [] as string[] };
const lookUpSeldom = remembered(lookUp, LOOKUP_FRESH_MS, ({ command }) => command);
const firstLookups = new Map<string, Promise<unknown>>();

/** Whether the variable holds a credential of Wave's own, or the command that prints one. */
export const isCredential = (name: string): boolean => CREDENTIALS.has(name.replace(/_CMD$/, ''));
const isWithheld = (name: string): boolean => isCredential(name) || name.startsWith('TEMPORAL_');
/** Whether a variable's value is masked. Not all of these are withheld: an agent needs its model's key. */
export const isSecret = (name: string): boolean =>
  CREDENTIALS.has(name) || MODEL_KEYS.has(name) || SECRET_NAME.test(name);

/** The environment for anything that a repository or an agent controls. */
export function strippedEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isWithheld(name)));
}

/** Wave's credentials, the models' keys and the tokens of the agents' logins. */
export function ownSecrets(additions: NodeJS.ProcessEnv = {}): NamedSecret[] {
  const variables = [...Object.entries(process.env), ...Object.entries(additions)].filter(([name]) => isSecret(name));
  return [
    ...variables.map(([name, value = '']) => ({ name, value: value.trim() })),
    ...[...lookedUp].map(([value, name]) => ({ name, value })),
    ...loginSecrets().map((value) => ({ name: "a token of an agent's login", value })),
  ].filter(({ value }) => value.length >= SHORTEST_SECRET && !isStandIn(value));
}

export const alsoRedact = (secret: string): void => void ofProjects.add(secret);

/** Every known secret and each of its lines, plain and encoded, longest first. */
export function knownSecrets(additions: NodeJS.ProcessEnv = {}): string[] {
  const values = [...ownSecrets(additions).map(({ value }) => value), ...ofProjects];
  const key = values.join('\0');
  if (key !== lastForms.key) {
    const forms = values
      .flatMap((value) => [value, ...value.split('\n').map((line) => line.trim())])
      .filter((line) => line.length >= SHORTEST_SECRET)
      .flatMap(formsOf);
    lastForms = { key, forms: [...new Set(forms)].sort((a, b) => b.length - a.length) };
  }
  return lastForms.forms;
}

/** For all text that enters history, a log, a sidecar or a PR. */
export function redact(text: string): string {
  return mask(text, knownSecrets());
}

/** A value as JSON. Each string is redacted by itself, so that a mask cannot break the syntax. */
export function redactedJson(value: unknown): string {
  const secrets = knownSecrets();
  return JSON.stringify(value, (_, inner) => (typeof inner === 'string' ? mask(inner, secrets) : inner), 2);
}

/** For text that an agent works from, where a URL with a sample password may be the task itself. */
export function redactKnown(text: string): string {
  return maskValues(text, knownSecrets());
}

/** The value of `name`, else what `<name>_CMD` prints, else null. A command that fails throws a WaveError. */
export async function resolveCredential(name: string): Promise<string | null> {
  const value = process.env[name]?.trim();
  if (value) return value;
  const command = process.env[`${name}_CMD`]?.trim();
  return command ? lookUpSeldom({ name, command }) : null;
}

/** Runs each credential's command once, so that `redact` knows its value. A failure is left for its user to report. */
export async function loadSecrets(): Promise<void> {
  for (const [variable, command] of Object.entries(process.env)) {
    if (!isWithheld(variable) || !variable.endsWith('_CMD')) continue;
    const key = `${variable}=${command}`;
    if (firstLookups.has(key)) continue;
    const lookup = resolveCredential(variable.slice(0, -'_CMD'.length)).catch(() => null);
    firstLookups.set(key, lookup);
  }
  await Promise.all(firstLookups.values());
}

async function lookUp({ name, command }: { name: string; command: string }): Promise<string> {
  const value = await printedSecret(command, (what) => new WaveError(`${name}_CMD ${what}.`));
  lookedUp.set(value, name);
  return value;
}
