import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, inject, test, vi } from 'vitest';
import { findProgram } from '../../adapters/processes/sandbox/programs.js';
import { allOnPath, isOnPath } from '../../adapters/system/path.js';
import { makeScratch } from '../support/scratch.js';

test('a folder, or a file that cannot be run, is no program and does not hide a later one', () => {
  const [withFolder, withText, withProgram] = [1, 2, 3].map(() => makeScratch(inject('scratch')));
  mkdirSync(join(withFolder, 'socat'));
  writeFileSync(join(withText, 'socat'), '', { mode: 0o644 });
  writeFileSync(join(withProgram, 'socat'), '', { mode: 0o755 });

  vi.stubEnv('PATH', [withFolder, withText].join(delimiter));
  expect(isOnPath('socat')).toBe(false);

  vi.stubEnv('PATH', [withFolder, withText, withProgram].join(delimiter));
  expect(allOnPath('socat')).toEqual([join(withProgram, 'socat')]);
  expect(findProgram('socat')).toBe(join(withProgram, 'socat'));
});
