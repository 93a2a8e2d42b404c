import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, inject, test, vi } from 'vitest';
import { leasePorts, releasePorts } from '../../adapters/system/port-ranges.js';
import { choosePort } from '../../worker/home/ports.js';
import { makeScratch } from '../support/scratch.js';

const newFolder = () => makeScratch(inject('scratch'));
let claims: string;

beforeEach(() => {
  const home = newFolder();
  vi.stubEnv('WAVE_HOME', home);
  claims = join(home, 'ports');
});

test('a row has one range, however often and however many of its steps ask, until it gives it back', async () => {
  const [row, other] = [newFolder(), newFolder()];
  await releasePorts(row);
  const [port, ...again] = await Promise.all([row, row, row].map(leasePorts));
  const othersPort = await leasePorts(other);
  expect([...again, await leasePorts(row)]).toEqual([port, port, port]);
  expect(othersPort).not.toBe(port);

  await releasePorts(row);
  await releasePorts(row);
  expect(readdirSync(claims)).toEqual([String(othersPort)]);
});

test('a claim that a killed Temporal worker left is found, and given back', async () => {
  const row = newFolder();
  mkdirSync(claims);
  symlinkSync(row, join(claims, '30400'));
  await releasePorts(row);
  expect(readdirSync(claims)).toEqual([]);

  symlinkSync(row, join(claims, '20010'));
  expect(await leasePorts(row)).toBe(20_010);
});

test("a range is passed over while its owner's folder exists, and taken once that is gone", async () => {
  const [row, other] = [newFolder(), newFolder()];
  const port = await leasePorts(row);
  await releasePorts(row);
  symlinkSync(other, join(claims, String(port)));
  expect(await leasePorts(row)).not.toBe(port);

  await releasePorts(row);
  rmSync(other, { recursive: true });
  expect(await leasePorts(row)).toBe(port);
});

test("no port of Wave's own can be among a row's", async () => {
  const own = await Promise.all(Array.from({ length: 20 }, () => choosePort(undefined)));
  const ofRows = await Promise.all(Array.from({ length: 20 }, () => leasePorts(newFolder())));
  expect(Math.max(...own)).toBeLessThan(Math.min(...ofRows));
});
