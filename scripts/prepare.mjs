// npm's `prepare`. It builds Wave, also in the clone that npm makes for a global install from a git URL.
// npm passes --global on to the install that should give that clone its build tools, so it gets none.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const { env } = process;
const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
const isNpmsClone = Boolean(env._PACOTE_NO_PREPARE_);

// That same install links the global package to the clone, which npm then deletes, and reports success.
if (isGlobal && isNpmsClone && env.npm_config_install_links !== 'true') {
  console.error('To install Wave globally from git, add a flag: npm install --global --install-links git+URL');
  process.exit(1);
}

const run = (command) => execSync(command, { stdio: 'inherit' });
if (isGlobal && !existsSync('node_modules/.bin/tsc'))
  run('npm ci --global=false --location=project --include=dev --ignore-scripts --no-audit --no-fund');
run('npm run build');
