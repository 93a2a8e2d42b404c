// The background Temporal worker. Its project is an argument, so that a broken configuration cannot stop its start.
import { namingFullDisk } from '../adapters/system/disk.js';
import { redact } from '../adapters/system/secrets/secrets.js';
import { messageOf } from '../domain/base/errors.js';
import { runWorker } from './run/run.js';
import { embeddedTarget, externalTarget } from './server/target.js';

const [root, project, address] = process.argv.slice(2) as [string, string, string];
// The log may be on a disk that is full.
process.stderr.on('error', () => {});
try {
  await runWorker({ root, project, target: externalTarget() ?? embeddedTarget(address) });
} catch (error) {
  process.stderr.write(`${redact(messageOf(namingFullDisk(error)))}\n`);
  process.exitCode = 1;
}
// An activity that was cut off, or the other queue's poller, would keep a useless process alive.
process.exit();
