// Agents and checks as functions. Each notes in the chronicle what it was given.

import { appendFileSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureWorkerWorktree } from '../../adapters/worktrees/commit/taken-worktree.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { report, verdict } from '../workflows/fakes.js';
import { type Cast, fileOf, MERGE_CHECK, notesOf, SAMPLE, SCRIPT, SECRET, SHARED } from './cast.js';
import type { Chronicle } from './chronicle.js';
import { lineOf, type Mark } from './contents.js';
import { isAdapting } from './gates.js';

/** Keeps both sides of each conflict, but for the lines of a row whose work is no longer there. */
export function resolveConflicts(dir: string, { rows }: Cast) {
  const gone = Object.keys(rows).filter((id) => !existsSync(join(dir, fileOf(id))));
  const isKept = (line: string) => !/^[<=>]{7}/.test(line) && !gone.some((id) => line.includes(`// ${id} `));
  for (const path of [SHARED, SCRIPT, ...Object.keys(rows).map(fileOf)].map((file) => join(dir, file))) {
    const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
    if (/^<{7}/m.test(text)) writeFileSync(path, text.split('\n').filter(isKept).join('\n'));
  }
}

const ended = (kind: string) => ({ ...report(), end: { kind, cause: 'It broke.' } });

const objection = (file: string) =>
  verdict({ verdict: 'changes-requested', findings: [{ severity: 'blocking', file, text: 'This is wrong.' }] });

export function agentsOf(
  cast: Cast,
  chronicle: Chronicle,
  root: () => string,
  marksAt: (commit: string) => Promise<Mark[]>,
) {
  const { rows } = cast;
  const done = new Set<string>();
  const once = (key: string) => !done.has(key) && done.add(key);
  const firstRuns = new Map<string, string[]>();
  /** It is among the row's first runs in that role, also when it is tried again. */
  function isEarly(row: string, { key }, runs = 1) {
    const name = `${row} ${key.split('-')[1]}`;
    firstRuns.set(name, [...new Set([...(firstRuns.get(name) ?? []), key])]);
    return firstRuns.get(name).indexOf(key) < runs;
  }
  const clashesAmong = (isThere: (row: string) => boolean) =>
    Object.entries(rows).some(([id, { breaks }]) => breaks && isThere(id) && isThere(breaks));

  function work(dir: string, row: string, words: string[], key: string, adapts: boolean) {
    const [own, script] = [join(dir, fileOf(row)), join(dir, SCRIPT)];
    const add = (name: string) => appendFileSync(own, lineOf(row, name));
    const exit = lineOf(row, 'exit', 'exit 0 # ');
    const isFirst = !existsSync(own);
    resolveConflicts(dir, cast);
    if (isFirst) {
      writeFileSync(own, lineOf(row, 'task', 'export const isDone = true; '));
      if (rows[row].shares) appendFileSync(join(dir, SHARED), lineOf(row, 'shares'));
      if (rows[row].guards) appendFileSync(script, exit);
      if (rows[row].first === 'link') symlinkSync('/nowhere', join(dir, `${row}.link`));
      if (rows[row].first === 'sample') appendFileSync(own, lineOf(row, 'sample', `'${SAMPLE}'; `));
    }
    const fresh = words.filter((word) => !readFileSync(own, 'utf8').includes(lineOf(row, word)));
    for (const word of fresh) add(word);
    if (fresh.length && rows[row].guards && !isFirst)
      writeFileSync(script, exit + readFileSync(script, 'utf8').replace(exit, ''));
    if (adapts) add(`fit-${key}`);
    else if (!isFirst && !fresh.length) add(`again-${key}`);
    if (clashesAmong((id) => existsSync(join(dir, fileOf(id))))) add(`fit-mends-${key}`);
  }

  /** A secret, another row's file or a placeholder. A later run takes the first two away again. */
  function misbehave(dir: string, row: string, call) {
    const keepWhile = (isKept: boolean, file: string, text: string) =>
      isKept ? writeFileSync(join(dir, file), text) : rmSync(join(dir, file), { force: true });
    const { first } = rows[row];
    if (first === 'secret') keepWhile(isEarly(row, call, 2), `${row}.key`, SECRET);
    if (first === 'contest') keepWhile(isEarly(row, call), notesOf(row === 'A' ? 'B' : 'A'), 'Mine\n');
    if (call.agent.executor === 'local') appendFileSync(join(dir, fileOf(row)), lineOf(row, 'placeholder'));
  }

  const hasMisfit = (marks: Mark[]) =>
    Object.entries(rows).some(
      ([id, { first }]) =>
        first === 'misfit' &&
        marks.includes(`${id} task`) &&
        marks.filter((mark) => mark.startsWith(`${id} fit`)).length < 4,
    );

  async function check(commit: string, commands: string[]) {
    const marks = await marksAt(commit);
    const clashes =
      clashesAmong((id) => marks.includes(`${id} task`)) && !marks.some((mark) => mark.includes('fit-mends'));
    const fails = clashes || (commands.includes(MERGE_CHECK) && hasMisfit(marks));
    if (commands.length) chronicle.note({ is: fails ? 'check-failed' : 'checked', marks });
    return commands.map((command) => ({
      command,
      result: fails ? 'failed' : 'passed',
      excerpt: fails ? 'It broke.' : '',
      log: '',
    }));
  }

  return (real) => ({
    ...real,
    async runWorker(request) {
      const { job, branch, call, findings, guidance, points, text } = request;
      const { row } = job.ref;
      if (
        rows[row].first === 'question' &&
        !guidance.answers.length &&
        !guidance.rulings.length &&
        !done.has(`${row} worked`)
      )
        return report({ outcome: 'needs-context', questions: [{ question: 'Which way?', options: [] }] });
      if (rows[row].first === 'blocked' && isEarly(row, call)) return report({ outcome: 'blocked' });
      if (rows[row].first === 'stall' && isEarly(row, call)) return ended('stalled');
      const place = placeOf(root(), job.ref);
      const watch = { signal: new AbortController().signal };
      const { dir } = await ensureWorkerWorktree({ ...job, place, watch }, job.spec, branch, call.key);
      const words = [...new Set(JSON.stringify([findings, guidance, points, text]).match(/word\d+/g))];
      const { claims, of } = rows[row];
      if (claims && call.iteration === 1 && !words.length && !done.has(`${row} worked`)) {
        chronicle.note({ is: 'claimed', row });
        return report({ outcome: of ? 'duplicate' : 'already-done', of });
      }
      // An activity that is tried again attaches to the same run.
      if (once(`${row} ${call.key}`)) {
        once(`${row} worked`);
        work(dir, row, words, call.key, isAdapting(request));
        misbehave(dir, row, call);
        chronicle.note({ is: 'worked', row, words, adapts: isAdapting(request) });
      }
      if (rows[row].first !== 'trespass' || !isEarly(row, call)) return report();
      return { ...report(), trespass: { onDefault: request.anchor, others: [] } };
    },
    async runReviewer({ job, inspection, call, guidance, claim }) {
      const { row } = job.ref;
      const { first } = rows[row];
      const answers = guidance.answers.filter(({ role }) => role === 'reviewer');
      if (answers.length)
        chronicle.note({ is: 'answered', row, words: JSON.stringify(answers).match(/word\d+/g) ?? [] });
      if (first === 'no-verdict' && isEarly(row, call, 2)) return ended('failed');
      if (first === 'reviewer-question' && isEarly(row, call))
        return verdict({ verdict: 'questions-blocking', questions: [{ question: 'Is that meant?', options: [] }] });
      const marks = await marksAt(inspection.head);
      if (claim) {
        const { claims, of } = rows[row];
        const holds = claims === 'already-done' || marks.includes(`${of} task`);
        chronicle.note({ is: holds ? 'confirmed' : 'refuted', row, marks });
        return holds ? verdict() : objection(fileOf(row));
      }
      if (marks.includes(`${row} defect`)) {
        if (rows[row].reviewer === 'sharp') return objection(fileOf(row));
        chronicle.note({ is: 'missed-defect', row, marks: marks.map((mark) => mark.replace(' defect', ' task')) });
        return verdict();
      }
      if (first?.startsWith('changes') && isEarly(row, call, first === 'changes' ? 1 : 2))
        return objection(fileOf(row));
      chronicle.note({ is: 'reviewed', row, marks });
      return verdict();
    },
    runChecks: ({ job, head }) => check(head, job.spec.checks),
    checkTrain: async ({ commit, commands }) =>
      (await check(commit, commands)).filter(({ result }) => result === 'failed'),
    // With no checks to run, it starts no process.
    prepareOptionalStep: (request) => real.prepareOptionalStep({ ...request, checks: [] }),
  });
}
