// Each row gets ten ports. A claim on a range is a link to the row's folder. The link is the only record, so a kill
// never leaves half of a claim, and the link dangles once the row is gone.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { WaveError } from '../../domain/base/errors.js';
import { namesIn } from './files.js';
import { waveHome } from './home.js';

// The ranges lie below the ports that Linux and macOS hand out by themselves.
export const FIRST_ROW_PORT = 20_000;
const RANGES = 1200;

const claimsFolder = (): string => join(waveHome(), 'ports');
const claimOf = (port: number): string => join(claimsFolder(), String(port));
const ownerOf = (port: number): Promise<string | null> => readlink(claimOf(port)).catch(() => null);

async function portsOf(dir: string): Promise<number[]> {
  const ports = (await namesIn(claimsFolder())).map(Number);
  const owners = await Promise.all(ports.map(ownerOf));
  return ports.filter((_, index) => owners[index] === dir);
}

async function claim(port: number, dir: string): Promise<boolean> {
  const owner = await ownerOf(port);
  if (owner !== null && !existsSync(owner)) await rm(claimOf(port), { force: true });
  await symlink(dir, claimOf(port)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw error;
  });
  return (await ownerOf(port)) === dir;
}

/** The first of ten ports that no other row of this user has. The folder must exist. */
export async function leasePorts(dir: string): Promise<number> {
  const [leased] = await portsOf(dir);
  if (leased) return leased;
  await mkdir(claimsFolder(), { recursive: true });
  const start = createHash('sha256').update(dir).digest().readUInt32BE();
  for (let step = 0; step < RANGES; step++) {
    const port = FIRST_ROW_PORT + ((start + step) % RANGES) * 10;
    if (await claim(port, dir)) return port;
  }
  throw new WaveError(`All ${RANGES} port ranges are held by stopped or running rows. Park some of them.`);
}

export async function releasePorts(dir: string): Promise<void> {
  for (const port of await portsOf(dir)) await rm(claimOf(port), { force: true });
}
