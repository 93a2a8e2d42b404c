import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { programCache } from '../../adapters/system/home.js';
import { allOnPath, pathFolders } from '../../adapters/system/path.js';
import { proxiedFetch } from '../../adapters/system/proxied-fetch.js';
import { messageOf, WaveError } from '../../domain/base/errors.js';
import { oneLine, tail } from '../../domain/base/text.js';
import type { Progress } from '../home/launch.js';
import { fromCondaForge, INSTALL_TIMEOUT_MS, runInstaller } from './conda-forge.js';

const cachedBinary = (): string => join(programCache(), 'temporal');

/** A program's absolute path. An empty entry of PATH does not count, since the working folder may be anyone's project. */
function locate(program: string): string | null {
  const folders = pathFolders().filter(Boolean);
  const [found] = folders.length > 0 || program.includes('/') ? allOnPath(program, folders) : [];
  return found ? resolve(found) : null;
}

/** The Temporal CLI, which holds the server, if this machine has it. */
export async function findTemporal(): Promise<string | null> {
  const named = process.env.WAVE_TEMPORAL_BIN;
  if (!named) return locate('temporal') ?? locate(cachedBinary());
  const path = locate(named);
  if (path) return path;
  throw new WaveError(
    `WAVE_TEMPORAL_BIN names ${named}, which is not a program. Point it at the Temporal CLI, or unset it and Wave installs one.`,
  );
}

function downloadUrl(): string {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const official = `https://temporal.download/cli/archive/latest?platform=${process.platform}&arch=${arch}`;
  return process.env.WAVE_TEMPORAL_URL || official;
}

async function fromDownload(scratch: string): Promise<string> {
  const response = await proxiedFetch(downloadUrl(), { signal: AbortSignal.timeout(INSTALL_TIMEOUT_MS) }).catch(
    (error) => {
      throw error.cause ?? error;
    },
  );
  if (response.status >= 300) throw new WaveError(`it answered ${response.status}`);
  await runInstaller(
    'tar',
    ['-xzf', '-', '-C', scratch, 'temporal'],
    new Uint8Array(await new Response(response.body).arrayBuffer()),
  );
  return join(scratch, 'temporal');
}

/** The cache never holds half a program: it is tried out in a scratch folder, then moved. */
async function install(fetchInto: (scratch: string) => Promise<string>): Promise<string> {
  const binary = cachedBinary();
  await mkdir(dirname(binary), { recursive: true });
  const scratch = await mkdtemp(`${binary}-install-`);
  try {
    const fetched = await fetchInto(scratch);
    await runInstaller(fetched, ['--version']);
    await rename(fetched, binary);
    return binary;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Finds the Temporal CLI, or installs it once into the user's cache folder. */
export async function ensureTemporal(progress: Progress): Promise<string> {
  const found = await findTemporal();
  if (found) return found;
  const sources = new Map<string, (scratch: string) => Promise<string>>();
  if (locate('micromamba'))
    sources.set('conda-forge', async (scratch) =>
      join(await fromCondaForge(scratch, ['temporalio-cli']), 'bin/temporal'),
    );
  sources.set(downloadUrl(), fromDownload);

  const failures: string[] = [];
  for (const [source, fetchInto] of sources) {
    progress(`Installing the Temporal server from ${source} into ${dirname(cachedBinary())} (once)…`);
    const began = Date.now();
    const tick = (): void => progress(`Still installing, ${Math.round((Date.now() - began) / 1000)} s…`);
    const ticker = setInterval(tick, 10_000);
    try {
      return await install(fetchInto);
    } catch (error) {
      failures.push(`  ${source}: ${tail(oneLine(messageOf(error)), 300)}`);
    } finally {
      clearInterval(ticker);
    }
  }
  throw new WaveError(
    [
      'Wave needs the Temporal CLI, and could not install it:',
      ...failures,
      'Install it (`brew install temporal`, or see https://docs.temporal.io/cli), then put it on PATH or name it in WAVE_TEMPORAL_BIN.',
    ].join('\n'),
  );
}
