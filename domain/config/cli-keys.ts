import { z } from 'zod';
import { AGENT_CLIS, CLIS, type CliDescriptors, type CliId } from './descriptors/clis.js';
import { SCHEMA_KIT } from './descriptors/schema-kit.js';

const COMMON_KEYS = {
  command: SCHEMA_KIT.text.describe("The program's name or path"),
  model: SCHEMA_KIT.text.nullable().describe('The model for a tier that `models` does not name'),
};

type Optional<Shape extends z.ZodRawShape> = { [Key in keyof Shape]: z.ZodOptional<Shape[Key]> };
type KeysOf<Cli extends CliId> = Optional<typeof COMMON_KEYS & ReturnType<CliDescriptors[Cli]['settings']>>;

/** A shape with one schema for each CLI, made from that CLI's keys and `more`. */
export function shapeByCli<More extends z.ZodRawShape>(
  more: More,
  { titled = false } = {},
): { [Cli in CliId]: z.ZodOptional<z.ZodObject<More & KeysOf<Cli>>> } {
  const entries = CLIS.map((cli) => {
    const { settings, title } = AGENT_CLIS[cli];
    const schema = z
      .object({ ...more, ...z.object({ ...COMMON_KEYS, ...settings(SCHEMA_KIT) }).partial().shape })
      .optional();
    return [cli, titled ? schema.describe(title) : schema];
  });
  return Object.fromEntries(entries);
}

/** Settings for each agent CLI. */
export const CliKeys = z.object(shapeByCli({}));
export type CliKeys = z.infer<typeof CliKeys>;
