import { z } from 'zod';
import { AGENT_CLIS, CLIS, type CliDescriptors, type CliId } from './descriptors/clis.js';
import { SCHEMA_KIT } from './descriptors/schema-kit.js';

const COMMON_KEYS = {
  command: SCHEMA_KIT.text.describe("The program's name or path"),
  model: SCHEMA_KIT.text.nullable().describe('The model for a tier that `models` does not name'),
};

type Optional<Shape extends z.ZodRawShape> = { [Key in keyof Shape]: z.ZodOptional<Shape[Key]> };
type KeysOf<Cli extends CliId> = Optional<typeof COMMON_KEYS & ReturnType<CliDescriptors[Cli]['settings']>>;

/** A shape with an optional object for each CLI. `adjust` may add the keys of `More` to the CLI's own. */
export function shapeByCli<More extends z.ZodRawShape = Record<never, never>>(
  adjust: (keys: z.ZodObject, cli: CliId) => z.ZodType,
): { [Cli in CliId]: z.ZodOptional<z.ZodObject<More & KeysOf<Cli>>> } {
  const entries = CLIS.map((cli) => {
    const keys = z.object({ ...COMMON_KEYS, ...AGENT_CLIS[cli].settings(SCHEMA_KIT) }).partial();
    return [cli, adjust(keys, cli).optional()];
  });
  return Object.fromEntries(entries);
}

/** Settings for each agent CLI. */
export const CliKeys = z.object(shapeByCli((keys, cli) => keys.meta({ id: `${cli}Keys` })));
export type CliKeys = z.infer<typeof CliKeys>;

/** Picks the CLIs' keys out of an object that also has others, such as a profile. */
export function cliKeysOf(settings: CliKeys = {}): CliKeys {
  return Object.fromEntries(CLIS.flatMap((cli) => (settings[cli] ? [[cli, settings[cli]]] : [])));
}
