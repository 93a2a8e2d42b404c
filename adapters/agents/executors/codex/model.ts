import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import type { Config } from '../../../../domain/config/config.js';
import { textOf } from '../../../system/files.js';

function modelIn(toml: string): string | undefined {
  try {
    const { model } = parseToml(toml);
    return typeof model === 'string' ? model : undefined;
  } catch {
    // Codex itself reports a broken settings file.
    return undefined;
  }
}

/** The model that Codex's arguments or settings choose. Codex's built-in default changes with each version. */
export function configuredModel(config: Config, home: string): string | undefined {
  const { args = [], config: overrides = [], profileName } = config.executors.codex ?? {};
  const options = {
    model: { type: 'string', short: 'm' },
    profile: { type: 'string', short: 'p' },
    config: { type: 'string', short: 'c', multiple: true },
  } as const;
  const { model, profile = profileName, config: more = [] } = parseArgs({ args, options, strict: false }).values;
  if (typeof model === 'string') return model;
  const overridden = [...overrides, ...more].map((pair) => /^model\s*=\s*["']?([^"']+)/.exec(String(pair))?.[1]);
  const files = [...(profile ? [`${profile}.config.toml`] : []), 'config.toml'];
  return overridden.findLast(Boolean) ?? files.map((name) => modelIn(textOf(join(home, name)))).find(Boolean);
}
