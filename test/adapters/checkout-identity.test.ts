import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, inject, onTestFinished, test, vi } from 'vitest';
import { bindToCheckout, hasLeft, identifyCheckout, recordCheckout } from '../../adapters/system/checkout-identity.js';
import { saveText } from '../../adapters/system/files.js';
import { makeScratch } from '../support/scratch.js';

let shop: string;
let other: string;
const clone = (root: string) => mkdirSync(join(root, '.git'), { recursive: true });
function serve(root: string) {
  const name = identifyCheckout(root);
  recordCheckout(root);
  return name;
}

beforeEach(() => {
  const scratch = makeScratch(inject('scratch'));
  vi.stubEnv('WAVE_HOME', join(scratch, 'state'));
  [shop, other] = [join(scratch, 'shop'), join(scratch, 'other')];
  clone(shop);
});

test('a checkout has the name that 0.1.0 gave it, before and after it is recorded', () => {
  const released = `shop-${createHash('sha256').update(shop).digest('hex').slice(0, 8)}`;
  expect([serve(shop), identifyCheckout(shop)]).toEqual([released, released]);
});

test('the name follows a rename, and a new clone at the old path gets another that lasts', () => {
  const name = serve(shop);
  expect(hasLeft(shop)).toBe(false);
  renameSync(shop, other);
  clone(shop);
  expect(hasLeft(shop)).toBe(true);
  const second = serve(shop);
  expect(second).not.toBe(name);
  expect([serve(other), identifyCheckout(shop)]).toEqual([name, second]);
});

test('a copy has a name of its own, which follows it, also once the original has moved', () => {
  const name = serve(shop);
  cpSync(shop, other, { recursive: true });
  renameSync(shop, `${shop}-2`);
  const copy = serve(other);
  renameSync(other, `${other}-2`);
  expect(copy).not.toBe(name);
  expect([identifyCheckout(`${shop}-2`), identifyCheckout(`${other}-2`)]).toEqual([name, copy]);
});

test('a checkout that is restored in its place keeps its name', () => {
  const name = serve(shop);
  cpSync(shop, other, { recursive: true });
  rmSync(shop, { recursive: true });
  renameSync(other, shop);
  expect([hasLeft(shop), identifyCheckout(shop)]).toEqual([false, name]);
});

test('a linked worktree is a checkout of its own, and can be renamed', () => {
  mkdirSync(join(shop, '.git/worktrees/other'), { recursive: true });
  mkdirSync(other);
  writeFileSync(join(other, '.git'), 'gitdir: ../shop/.git/worktrees/other\n');
  const [main, linked] = [serve(shop), serve(other)];
  renameSync(other, `${other}-2`);
  expect([identifyCheckout(shop), identifyCheckout(`${other}-2`)]).toEqual([main, linked]);
});

test('a process that is bound to a checkout never makes its old folder anew', async () => {
  serve(shop);
  bindToCheckout(shop, () => {
    throw new Error('exited');
  });
  onTestFinished(() => renameSync(other, shop));
  renameSync(shop, other);
  await expect(saveText(join(shop, '.wave/note.md'), '')).rejects.toThrow('exited');
  expect(existsSync(shop)).toBe(false);
});
