import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { checkoutHome } from '../../adapters/system/checkout-identity.js';
import { slug } from '../../domain/base/text.js';
import { createOnce } from './files.js';

/** Names this checkout on this machine. The name is stored, because a laptop's hostname changes with its network. */
export async function hostId(root: string): Promise<string> {
  const file = join(checkoutHome(root), 'host-id');
  const stored = await readFile(file, 'utf8').catch(async () => {
    await createOnce(file, `${slug(hostname(), 24) || 'host'}-${randomBytes(3).toString('hex')}\n`);
    return readFile(file, 'utf8');
  });
  return stored.trim();
}
