/**
 * The same long test on other forges, agents or toolchains. `.ci/run` has 45 minutes, and so takes only the first
 * `inCi` of them. `npm run test:all` takes every one.
 */
export const variants = <Variant>(inCi: number, all: Variant[]) =>
  process.env.WAVE_TESTS === 'ci' ? all.slice(0, inCi) : all;
