import { z } from 'zod';
import { TextList } from '../../base/text-list.js';

/** What a descriptor builds its settings' schema from. */
export const SCHEMA_KIT = { z, text: z.string().min(1), textList: TextList, object: z.record(z.string(), z.unknown()) };
export type SchemaKit = typeof SCHEMA_KIT;
