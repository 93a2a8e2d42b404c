import { existsSync, readdirSync, readFileSync, realpathSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { createSandbox } from '../support/sandbox.js';

const ODD = `my "shop's" 100%h $HOME \${X} a\\b ; é`;

/** The words of a unit's settings, as systemd.syntax(7) and systemd.service(5) describe them. */
function wordsOf(unit: string, key: string) {
  const values = [...unit.matchAll(new RegExp(`^${key}=(.*)`, 'gm'))].map(([, value]) => value);
  return [...values.join(' ').matchAll(/"((?:[^"\\]|\\.)*)"|\S+/g)].map(([bare, quoted = bare]) => {
    const word = quoted
      .replace(/\\(x..|.)/g, (_, escaped) =>
        escaped.length > 1 ? String.fromCharCode(Number(`0${escaped}`)) : escaped,
      )
      .replace(/%(.)/g, (_, specifier) => (specifier === '%' ? '%' : 'SPECIFIER'));
    return key === 'Environment'
      ? word
      : word.replace(/\$(\$|\{\w+\})/g, (_, name) => (name === '$' ? '$' : 'VARIABLE'));
  });
}

test.runIf(process.platform === 'linux')(
  'the unit holds no secret, starts the service from an odd path, and is removed',
  async () => {
    const box = await createSandbox();
    const root = join(dirname(box.root), ODD);
    renameSync(box.root, root);
    const tokenFile = join(box.env.HOME, 'to%ken $1');
    await box.write(tokenFile, 'dummy-secret-github');
    const env = {
      GITHUB_TOKEN_CMD: `true\ncat '${tokenFile}'`,
      GITEA_TOKEN: 'dummy-secret-gitea',
      LINEAR_API_KEY_CMD: 'echo dummy-secret-linear',
      ANTHROPIC_API_KEY: 'dummy-secret-model',
      OPENCODE_CONFIG_CONTENT: '{"apiKey":"dummy-secret-inline"}',
      ALL_PROXY: 'me:dummy-secret-proxy@proxy.invalid',
      CODEX_HOME: join(box.env.HOME, ODD),
    };
    const wave = (...args: string[]) => box.spawn(args, { cwd: root, env });
    const { atLogin } = JSON.parse((await wave('up', '--at-login', '--json')).stdout);
    expect(atLogin).toMatchObject({
      commands: ['GITHUB_TOKEN_CMD'],
      needs: ['GITEA_TOKEN_CMD', 'LINEAR_API_KEY_CMD'],
      leftOut: ['ALL_PROXY', 'ANTHROPIC_API_KEY', 'OPENCODE_CONFIG_CONTENT'],
    });
    expect((await wave('up', '--at-login')).stdout).toMatch(
      /from GITHUB_TOKEN_CMD.*\nWarning: it needs GITEA_TOKEN_CMD and LINEAR_API_KEY_CMD/,
    );
    const unit = readFileSync(atLogin.file, 'utf8');
    expect(unit).not.toContain('dummy-secret');
    const wants = join(box.env.HOME, '.config/systemd/user/default.target.wants');
    expect(readdirSync(wants).map((link) => realpathSync(join(wants, link)))).toEqual([atLogin.file]);

    const ofUnit = Object.fromEntries(wordsOf(unit, 'Environment').map((word) => word.split(/=(.*)/s, 2)));
    expect(ofUnit).toMatchObject({
      GITHUB_TOKEN_CMD: env.GITHUB_TOKEN_CMD,
      CODEX_HOME: env.CODEX_HOME,
      PATH: box.env.PATH,
    });
    const asSystemd = async (key: string) => {
      const [program, ...args] = wordsOf(unit, key);
      return (
        await execa(program, args, { cwd: box.env.HOME, env: { HOME: box.env.HOME, ...ofUnit }, extendEnv: false })
      ).stdout;
    };
    expect(await asSystemd('ExecStop')).toContain('Stopped 1 Temporal worker');
    const pid = Number(/worker +pid (\d+)/.exec(await asSystemd('ExecStart'))[1]);
    expect(realpathSync(`/proc/${pid}/cwd`)).toBe(root);

    const finding = async (cwd: string) =>
      JSON.parse((await box.spawn(['doctor', '--json'], { cwd })).stdout).findings.find(
        ({ topic }) => topic === 'At login',
      );
    expect((await finding(root)).status).toBe('ok');
    renameSync(root, box.root);
    expect(await finding(box.root)).toMatchObject({
      status: 'warning',
      message: expect.stringContaining('wave up --at-login'),
    });

    expect((await box.json('down', '--at-login')).value.removed).toBe(atLogin.file);
    expect([existsSync(atLogin.file), readdirSync(wants)]).toEqual([false, []]);
  },
);
