import { omit } from 'es-toolkit';
import { z } from 'zod';
import { CliKeys } from '../config/cli-keys.js';
import { CONFIG_FILE, Config } from '../config/config.js';
import { CLIS } from '../config/descriptors/clis.js';
import { parseJsonFile } from '../config/json-file.js';
import { WaveFileSettings } from './wave-file/settings.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** All that wave.config.json may hold: the engine's own keys, and those of the wave-file reader. */
export const ConfigFile = Config.extend(WaveFileSettings.shape);
export type ConfigFile = z.infer<typeof ConfigFile>;

export function parseConfigFile(text: string): { config: ConfigFile; warnings: string[] } {
  const { value: config, warnings } = parseJsonFile(CONFIG_FILE, text, ConfigFile);
  return { config, warnings };
}

/** The content of wave.config.schema.json. A schema with an `id` is written once, under `definitions`. */
export function configJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(ConfigFile, { io: 'input', target: 'draft-7' });
  const executors = schema.properties?.executors as JsonSchema;
  // Under `executors`, a CLI has some more keys than elsewhere, so zod would repeat all the others.
  for (const cli of CLIS) {
    const section = executors.properties?.[cli] as JsonSchema;
    section.allOf = [{ $ref: `#/definitions/${cli}Keys` }];
    section.properties = omit(section.properties ?? {}, Object.keys(CliKeys.shape[cli].unwrap().shape));
  }
  return { title: CONFIG_FILE, ...schema };
}
