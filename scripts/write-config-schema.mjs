// Run after a build, whenever the configuration's zod schema has changed: npm run schema
import { writeFile } from 'node:fs/promises';
import { configJsonSchema } from '../dist/domain/sources/config-file.js';

await writeFile(
  new URL('../wave.config.schema.json', import.meta.url),
  `${JSON.stringify(configJsonSchema(), null, 2)}\n`,
);
