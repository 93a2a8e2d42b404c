import { expect, test } from 'vitest';
import { parseJsonFile } from '../../domain/config/json-file.js';
import { readRoomFile } from '../../domain/series/room/room-file.js';
import { ConfigFile } from '../../domain/sources/config-file.js';
import { Bundles, Matrix } from '../../domain/sources/wave-file/companions.js';
import { faultsIn, type Snippet, snippets } from './pages.js';

/** The files beside wave files, by a key that only they have. */
const OTHER_FILES = { bundles: Bundles, components: Matrix };

function faultsOf({ text }: Snippet): string[] {
  const json = text.startsWith('{') ? text : `{ ${text} }`;
  try {
    if (json.includes('"roles"')) return readRoomFile('room.json', json).warnings;
    const schema = OTHER_FILES[Object.keys(OTHER_FILES).find((key) => json.includes(`"${key}"`))] ?? ConfigFile;
    return parseJsonFile('the example', json, schema).warnings;
  } catch (error) {
    return [error.message];
  }
}

test('every example of a configuration file is read with no warning', async () => {
  expect(await faultsIn(snippets('json', 'jsonc'), faultsOf)).toEqual([]);
});

test('every setting that a sentence shows is read with no warning', async () => {
  // A key with a text for its value is shown without its section.
  const settings = snippets('inline').filter(({ text }) => /^"\w+": [^"]/.test(text));
  expect(await faultsIn(settings, faultsOf)).toEqual([]);
});
