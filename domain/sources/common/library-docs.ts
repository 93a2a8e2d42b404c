import { z } from 'zod';

/** A library as a Context7 bundle names it. */
export const Library = z
  .looseObject({ libraryId: z.string().nullish(), libraryName: z.string().nullish(), queryHint: z.string().nullish() })
  .refine(({ libraryId, libraryName }) => libraryId || libraryName, 'must have a libraryId or a libraryName');
export type Library = z.infer<typeof Library>;

/** The library docs to fetch for one agent. */
export interface DocsRequest {
  bundle: string;
  query: string;
  libraries: Library[];
}
