import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { lendLogins } from '../../../adapters/sandbox/logins.js';
import { makeScratch } from '../../support/scratch.js';

test('renewed tokens travel both ways, and nothing else comes back', () => {
  const folder = makeScratch(inject('scratch'));
  const [own, copy, other] = ['own', 'copy', 'other'].map((name) => join(folder, name));
  const write = (path, oauth, more = {}) => writeFileSync(path, JSON.stringify({ oauth, ...more }));
  const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
  write(own, { refreshToken: 'first', server: 'ours' });
  const level = lendLogins([{ own, copy }]);
  write(copy, { ...read(copy).oauth, refreshToken: 'second', server: 'theirs' }, { helper: 'run me' });
  level();
  expect(read(own)).toEqual({ oauth: { refreshToken: 'second', server: 'ours' } });

  write(other, { refreshToken: 'linked' });
  rmSync(copy);
  symlinkSync(other, copy);
  level();
  expect(read(own).oauth.refreshToken).toBe('second');
  write(own, { refreshToken: 'third' });
  level();
  expect([read(copy), read(other)].map(({ oauth }) => oauth.refreshToken)).toEqual(['third', 'linked']);
});
