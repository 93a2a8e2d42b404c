// From start to landed. The checks and agents count their own runs.
import { execFileSync } from 'node:child_process';
import { newTally, say, seconds, withProject } from './harness.mjs';

/** A row that was sent back at its landing may need `wave land` again. */
const MOST_LANDINGS = 6;
const NEEDS_A_PERSON = 3;
const WAYS = { 'start, then land': [], '--land': ['--land'] };
/** A Worker's last act is to write its row's file. */
const SENT_BACK = '[ -e "$WAVE_ROW.txt" ]';

/**
 * Runs the project that `describe(tally)` gives until every row has landed. `expected` names the lines
 * that files of the default branch must then hold.
 */
function runToLanded(describe, flags) {
  const tally = newTally();
  const { expected = {}, ...project } = describe(tally);
  return withProject({ ...project, allowed: [0, NEEDS_A_PERSON] }, (wave, root) => {
    const git = (...args) => execFileSync('git', args, { cwd: root, encoding: 'utf8' }).split('\n');
    const landed = () => git('ls-tree', '--name-only', 'main').filter((file) => /^R\d+\.txt$/.test(file)).length;
    wave('up');
    wave('start', 'PLAN.md', '--name', 'w', '--yes', ...flags);
    const countAtStart = tally.read();
    let landing = 0;
    for (let tries = 0; landed() < project.rows; tries++) {
      if (tries === MOST_LANDINGS || flags.includes('--land'))
        throw new Error(`Only ${landed()} of ${project.rows} rows landed:\n${wave('status', 'w').stdout}`);
      landing += wave('land', 'w').seconds;
    }
    for (const [file, lines] of Object.entries(expected)) {
      const found = git('show', `main:${file}`);
      if (!lines.every((line) => found.includes(line))) throw new Error(`${file} lost a line:\n${found.join('\n')}`);
    }
    return { landing, count: tally.read(), countInLanding: tally.read() - countAtStart };
  });
}

async function countBothWays(what, describe) {
  for (const [way, flags] of Object.entries(WAYS)) say(`${what}, ${way}`, (await runToLanded(describe, flags)).count);
}

const idsOf = (rows) => Array.from({ length: rows }, (_, index) => `R${index}`);
const ownCheck = (tally, id) => `${tally.add} && test -f ${id}.txt`;
const checkedRows = (rows) => (tally) => ({ rows, check: (id) => ownCheck(tally, id) });

export const LANDING = {
  checks: ({ rows = 30 }) => countBothWays(`${rows} rows: checks`, checkedRows(rows)),

  breaking({ rows = 30 }) {
    const [broken, breaker] = [1, 2].map((thirds) => `R${Math.floor((rows * thirds) / 3)}`);
    // Each passes alone. Whichever joins the other is sent back, so each has its own way to mend the break.
    const works = [
      `${breaker}) if ${SENT_BACK}; then rm -f breaks; else echo > breaks; fi`,
      `${broken}) if ${SENT_BACK}; then echo > copes; fi`,
    ];
    const extras = { [breaker]: ', breaks', [broken]: ', copes' };
    return countBothWays(`${rows} rows, one breaking: checks`, (tally) => ({
      rows,
      owns: (id) => `${id}.txt${extras[id] ?? ''}`,
      check: (id) => `${ownCheck(tally, id)}${id === broken ? ' && { test ! -e breaks || test -e copes; }' : ''}`,
      work: `case $WAVE_ROW in ${works.join(' ;; ')} ;; esac`,
    }));
  },

  async land({ rows = 30 }) {
    const { countInLanding, landing } = await runToLanded(checkedRows(rows), WAYS['start, then land']);
    say(`wave land of ${rows} rows`, `${countInLanding} checks in ${seconds(landing)}`);
  },

  changelog({ rows = 5 }) {
    const keepBothSides = `text=$(grep -v '^[<=>|]\\{7\\}' CHANGELOG.md); echo "$text" > CHANGELOG.md`;
    return countBothWays(`${rows} changelog lines: agent runs`, (tally) => ({
      rows,
      config: { sharedFiles: [{ path: 'CHANGELOG.md', merge: 'union' }] },
      files: { 'CHANGELOG.md': '# Changes\n\n- The first one\n' },
      owns: (id) => `${id}.txt, CHANGELOG.md`,
      before: tally.add,
      work: `${keepBothSides}; grep -qx -e "- $WAVE_ROW" CHANGELOG.md || echo "- $WAVE_ROW" >> CHANGELOG.md`,
      expected: { 'CHANGELOG.md': idsOf(rows).map((id) => `- ${id}`) },
    }));
  },
};
