import type { Chronicle } from './chronicle.js';

/** The forge's CI. It passes each commit as it appears, unless it is told otherwise. */
export function createCi(forge, chronicle: Chronicle, isSlow: boolean) {
  const results = new Map<string, string>();
  async function report(commit: string, result: string) {
    results.set(commit, result);
    await forge.reportCi(commit, result, 'It broke.');
    chronicle.note({ is: 'ci', commit, result });
  }
  const pending = () => [...results.keys()].filter((commit) => results.get(commit) === 'pending');
  return {
    notice: (commit: string) => results.has(commit) || report(commit, isSlow ? 'pending' : 'passed'),
    fail: (commit: string) => report(commit, 'failed'),
    delay() {
      isSlow = true;
    },
    async finish() {
      isSlow = false;
      for (const commit of pending()) await report(commit, 'passed');
    },
    isSlow: () => isSlow,
    isPending: (commit: string) => results.get(commit) === 'pending',
  };
}
