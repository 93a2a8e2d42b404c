import { z } from 'zod';
import { Library } from '../common/library-docs.js';

const text = z.string().min(1);

/** The component matrix. */
export const Matrix = z.looseObject({
  levels: z.array(text).min(1),
  components: z.record(
    text,
    z.looseObject({
      currentLevel: text,
      promotions: z.array(z.looseObject({ wave: z.coerce.number().int(), target: text })).default([]),
    }),
  ),
});
export type Matrix = z.infer<typeof Matrix>;

/** The Context7 bundles. */
export const Bundles = z.looseObject({
  defaultBundle: z.string().nullish(),
  laneDefaults: z.record(text, z.string()).default({}),
  bundles: z.record(text, z.looseObject({ libraries: z.array(Library).default([]) })).default({}),
});
export type Bundles = z.infer<typeof Bundles>;

/** The files that a wave file names or depends on. Each is null where there is none. */
export interface Companions {
  matrix: Matrix | null;
  bundles: Bundles | null;
  /** The roles' prompts, by the path of the role's file. */
  standingPrompts: ReadonlyMap<string, string>;
}
