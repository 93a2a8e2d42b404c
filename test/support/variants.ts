import { test } from 'vitest';

// `.ci/run` has 45 minutes, and so leaves out some long tests. `npm run test:all` takes every one.
const isCi = process.env.WAVE_TESTS === 'ci';

/** The same long test on other forges, agents or toolchains, of which CI takes only the first `inCi`. */
export const variants = <Variant>(inCi: number, all: Variant[]) => (isCi ? all.slice(0, inCi) : all);

/** A further journey through a feature whose main one CI runs. */
export const furtherJourney = (...args: Parameters<typeof test>) => isCi || test(...args);
