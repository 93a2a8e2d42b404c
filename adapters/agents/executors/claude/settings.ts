import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, WaveError } from '../../../../domain/base/errors.js';
import type { CliKeys } from '../../../../domain/config/cli-keys.js';
import { overlaid } from '../../../../domain/config/overlay.js';

function readSettings(root: string, path: string): object {
  try {
    const text = new TextDecoder().decode(readFileSync(resolve(root, path)));
    return z.looseObject({}).parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it is not a JSON object' : messageOf(error);
    throw new WaveError(`claude.settings names ${path}, which cannot be read: ${cause}`);
  }
}

/** Claude Code takes one settings file, so the user's and the overlays are merged. Null where there are none. */
export function mergedSettings(root: string, keys: NonNullable<CliKeys['claude']>): object | null {
  const { settings, settingsJson, hooksJson, allowedHttpHookUrls } = keys;
  const layers = [
    settings === undefined ? undefined : readSettings(root, settings),
    settingsJson,
    hooksJson && { hooks: hooksJson },
    allowedHttpHookUrls && { allowedHttpHookUrls },
  ];
  return layers.some(Boolean) ? overlaid(...layers) : null;
}
