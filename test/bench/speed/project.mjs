// A throwaway repository with a plan and instant shell agents, and the built CLI to run in it.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../../dist/client/cli/main.js', import.meta.url));

const REPORT = '{"outcome":"done","summary":"Done."}';
const VERDICT = '{"verdict":"approve","summary":"Fine.","criteria":[{"number":1,"met":"met","evidence":"Seen."}]}';
const agent = (before, work) =>
  `${before}; if [ "$WAVE_ROLE" = worker ]; then ${work}; echo "$WAVE_ROW" > "$WAVE_ROW.txt"; echo '${REPORT}'; else echo '${VERDICT}'; fi > "$WAVE_RESULT"`;

export function writeFiles(root, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

export function commitAll(root) {
  const git = (...args) => execFileSync('git', args, { cwd: root, stdio: 'pipe' });
  git('init', '--quiet', '--initial-branch=main');
  git('config', 'user.name', 'Bench');
  git('config', 'user.email', 'bench@example.com');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Start');
}

/** Returns the seconds that it took, and what it printed. */
export function timed(program, args, { allowed = [0], ...options } = {}) {
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 28, ...options });
  if (!allowed.includes(status))
    throw new Error(`${[program, ...args].join(' ')} exited ${status}:\n${stderr}${stdout}`.slice(0, 4000));
  return { seconds: (performance.now() - began) / 1000, stdout };
}

/**
 * `waitsOn` gives a row's blocker by its number, and `check` its command. Every agent runs the shell command
 * `before`, and a Worker also `work`. The CLI may exit with one of the `allowed` codes. `prepare` fills the empty folder.
 */
export function makeProject(
  root,
  env,
  {
    rows,
    waitsOn = () => null,
    owns = (id) => `${id}.txt`,
    check = () => null,
    before = ':',
    work = ':',
    files = {},
    config = {},
    cli = CLI,
    allowed,
    prepare,
  },
) {
  prepare?.(root);
  const ids = Array.from({ length: rows }, (_, index) => `R${index}`);
  const table = ids.map((id, index) => `| ${id} | ${ids[waitsOn(index)] ?? '-'} | not started |`);
  const sections = ids.map((id, index) => {
    const labels = Object.entries({ Owns: owns(id, index), Check: check(id, index) });
    const lines = labels.flatMap(([label, value]) => (value ? `${label}: \`${value}\`\n` : []));
    return `## ${id}: Task ${index}\n\n${lines.join('')}\n- [ ] It is there\n`;
  });
  writeFiles(root, {
    ...files,
    'PLAN.md': ['| id | Waits on | state |', '|---|---|---|', ...table, '', ...sections].join('\n'),
    'wave.config.json': JSON.stringify({
      parallel: 8,
      // What this build does by default, 0.2.0 did on request.
      ...(cli !== CLI && { integrate: true, sandbox: { enabled: true } }),
      executors: { default: 'custom', custom: { command: ['sh', '-c', agent(before, work)] } },
      ...config,
    }),
  });
  commitAll(root);
  return (...args) => timed(process.execPath, [cli, ...args], { cwd: root, env, allowed });
}
