// A vitest reporter that records each test file in the file that TALLY names. Run by itself, it sums that file up.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';

const record = (entry) => appendFileSync(process.env.TALLY, `${JSON.stringify(entry)}\n`);

export default class Tally {
  #began = new Map();

  onTestModuleQueued(file) {
    this.#began.set(file.id, Date.now());
  }

  onTestModuleEnd(file) {
    const tests = [...file.children.allTests()];
    const failures = tests.filter((test) => test.result().state !== 'passed').map((test) => test.fullName);
    const passed = tests.length - failures.length;
    // A skipped test counts as failed, and so does a file that fails to load or in a hook.
    const failed = Math.max(failures.length, file.state() === 'passed' ? 0 : 1);
    const [tier, path] = [file.project.name, file.relativeModuleId];
    record({ tier, path, passed, failed, failures, began: this.#began.get(file.id), ended: Date.now() });
    this.#began.delete(file.id);
  }

  onTestRunEnd(_, errors) {
    // Files whose process died never end.
    const failed = Math.max(this.#began.size, errors.length);
    if (failed) record({ passed: 0, failed });
  }
}

function summarise(entries) {
  const sum = (some, key) => some.reduce((total, entry) => total + entry[key], 0);
  const seconds = (some) => {
    const span = Math.max(...some.map(({ ended }) => ended)) - Math.min(...some.map(({ began }) => began));
    return `${String(Math.round(span / 1000)).padStart(5)} s`;
  };
  const files = entries.filter(({ tier }) => tier);
  console.log('The slowest files:');
  for (const file of files.toSorted((a, b) => b.ended - b.began - (a.ended - a.began)).slice(0, 20))
    console.log(`${seconds([file])}  ${file.path}`);
  console.log('The tiers, each of which overlaps the next:');
  for (const name of new Set(files.map(({ tier }) => tier))) {
    const own = files.filter(({ tier }) => tier === name);
    console.log(`${seconds(own)}  ${name}, ${sum(own, 'passed') + sum(own, 'failed')} tests`);
  }
  for (const { path, failures } of files.filter(({ failed }) => failed))
    console.log(`Failed in ${path}: ${failures.join('; ') || 'the file itself'}`);
  console.log(`${sum(entries, 'passed')} passed, ${sum(entries, 'failed')} failed`);
  return sum(entries, 'passed') > 0 && sum(entries, 'failed') === 0;
}

if (process.argv[1] === import.meta.filename) {
  const lines = existsSync(process.env.TALLY) ? readFileSync(process.env.TALLY, 'utf8').trim().split('\n') : [];
  process.exitCode = summarise(lines.map((line) => JSON.parse(line))) ? 0 : 1;
}
