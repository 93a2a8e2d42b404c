// Real commits of the repository in REPOSITORY, each played by a row whose Worker takes a fixed time.
import { execFileSync, spawnSync } from 'node:child_process';
import { builds, fresh, say, seconds, withProject } from './harness.mjs';

const gitIn =
  (cwd) =>
  (...args) =>
    execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

function cloneAt(root, commit) {
  const git = gitIn(root);
  git('clone', '--quiet', '--no-checkout', process.env.REPOSITORY, '.');
  git('remote', 'remove', 'origin');
  git('checkout', '--quiet', '-B', 'main', commit);
  return git;
}

/** The newest commits that need no earlier one of them, so that no Worker runs twice. None touches a dot file. */
function independentCommits(count) {
  const root = fresh();
  const git = cloneAt(root, 'HEAD');
  const history = git('rev-list', '--first-parent', '--no-merges', '-200', 'HEAD').split('\n');
  const filesOf = (commit) => git('diff', '--name-only', `${commit}^`, commit).split('\n');
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com'];
  function pickOnto(onto, commit) {
    git('reset', '--hard', onto);
    const { status } = spawnSync('git', [...identity, 'cherry-pick', commit], { cwd: root });
    return status === 0 ? git('rev-parse', 'HEAD') : null;
  }
  for (let depth = count; depth < history.length; depth++) {
    const base = history[depth];
    const commits = [];
    let all = base;
    for (const commit of history.slice(0, depth).reverse()) {
      const files = filesOf(commit);
      const next = !files.some((file) => file.startsWith('.')) && pickOnto(base, commit) && pickOnto(all, commit);
      if (next) commits.push({ commit, files });
      all = next || all;
      if (commits.length === count) return { base, commits, tree: git('ls-tree', '-r', all) };
    }
  }
  throw new Error(`The repository has no ${count} such commits.`);
}

export async function commits({ rows = 12, seconds: agentTime = 30 }) {
  if (!process.env.REPOSITORY) return say('Real commits', 'REPOSITORY is not set');
  const { base, commits, tree } = independentCommits(rows);
  const cases = commits.map(({ commit }, index) => `R${index}) git cherry-pick --no-commit ${commit} ;;`);
  const project = {
    rows,
    prepare: (root) => cloneAt(root, base),
    config: { parallel: rows },
    owns: (id, index) => [`${id}.txt`, ...commits[index].files].join(', '),
    work: `sleep ${agentTime}; case $WAVE_ROW in ${cases.join(' ')} esac`,
  };
  for (const [build, cli] of await builds()) {
    await withProject({ ...project, cli }, (wave, root) => {
      wave('up');
      const took = wave('start', 'PLAN.md', '--yes', '--land').seconds;
      const landed = new Set(gitIn(root)('ls-tree', '-r', 'main').split('\n'));
      if (!tree.split('\n').every((line) => landed.has(line))) throw new Error('Not every commit has landed.');
      const what = `${rows} commits after ${base.slice(0, 8)}, ${agentTime} s each: ${build}`;
      say(what, `${seconds(took)}; ${(took / agentTime).toFixed(2)} times one agent`);
    });
  }
}
