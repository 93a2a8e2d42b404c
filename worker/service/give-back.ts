// The program that runs when a command has died with the service on loan (loan.ts).

import { giveBack } from './loan.js';

const [pid, ...slots] = process.argv.slice(2);
await giveBack(Number(pid), slots);
process.exit();
