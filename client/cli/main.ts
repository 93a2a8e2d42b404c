#!/usr/bin/env node
import { run } from './program.js';

// A closed pipe, as after `head`, is no failure.
process.stdout.on('error', () => process.exit());
process.exitCode = await run(process, process.argv.slice(2));
// Libraries leave timers behind, which would hold the prompt back.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));
