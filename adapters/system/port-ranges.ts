import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { WaveError } from '../../domain/errors.js';
import { loadJson, saveJson } from './files.js';
import { waveHome } from './home.js';

// Below the ports that Linux and macOS hand out by themselves.
const FIRST_PORT = 20_000;
const RANGES = 1200;

const leaseOf = (dir: string): string => join(dir, 'port.json');
const claimOf = (port: number): string => join(waveHome(), 'ports', String(port));

/** A claim is a link to its owner's folder: making one is atomic, and it dangles once the owner is gone. */
async function claim(port: number, dir: string): Promise<boolean> {
  const link = claimOf(port);
  const owner = await readlink(link).catch(() => null);
  if (owner !== null && existsSync(owner)) return owner === dir;
  if (owner !== null) await rm(link, { force: true });
  return symlink(dir, link).then(
    () => true,
    () => false,
  );
}

/** The first of ten ports that no other row of this user has. The folder must exist. */
export async function leasePorts(dir: string): Promise<number> {
  const leased = await loadJson<number>(leaseOf(dir));
  if (leased) return leased;
  await mkdir(join(waveHome(), 'ports'), { recursive: true });
  const start = createHash('sha256').update(dir).digest().readUInt32BE();
  for (let step = 0; step < RANGES; step++) {
    const port = FIRST_PORT + ((start + step) % RANGES) * 10;
    if (!(await claim(port, dir))) continue;
    await saveJson(leaseOf(dir), port);
    return port;
  }
  throw new WaveError(`All ${RANGES} port ranges are held by stopped or running rows. Park some of them.`);
}

export async function releasePorts(dir: string): Promise<void> {
  const leased = await loadJson<number>(leaseOf(dir));
  await rm(leaseOf(dir), { force: true });
  if (leased) await rm(claimOf(leased), { force: true });
}
