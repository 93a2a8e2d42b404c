import { dirname } from 'node:path';
import { runningServer } from '../../worker/server/server.js';
import { pidsIn } from '../support/scratch.js';

/** Every process that works in the box. */
export const everything = (box) => pidsIn(dirname(box.root));
export const serverPid = async (box) => (await runningServer(box.home))?.pid;
