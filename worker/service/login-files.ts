// The files that have a service manager run `wave up` at login.

import { homedir } from 'node:os';
import { join } from 'node:path';
import { configHome } from '../../adapters/system/home.js';

interface LoginJob {
  /** The checkout's name. */
  name: string;
  root: string;
  /** Node, and Wave's CLI. */
  wave: string[];
  env: Record<string, string>;
  log: string;
}

interface ServiceManager {
  file(name: string): string;
  /** A link to the file that switches the job on, where one is needed. */
  link?(name: string): string;
  text(job: LoginJob): string;
  /** The part of the text that must change when the checkout, Node or Wave moves. */
  command(job: Pick<LoginJob, 'root' | 'wave'>): string;
}

/** The network or the keyring may not be up at login. */
const RETRY_SECONDS = 30;
const NOTE = 'Written by Wave. It holds no secret: each credential comes from its _CMD variable.';

const unitFolder = (): string => join(configHome(), 'systemd', 'user');

/** In quotes, systemd still reads backslashes and `%`, and in a command also `$`. */
function unitWord(text: string): string {
  const hex = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `"${text
    .replace(/["\\]/g, '\\$&')
    .replace(/[^ -~\u0080-\uffff]/g, hex)
    .replaceAll('%', '%%')}"`;
}

/** The command runs in a shell, since neither `WorkingDirectory` nor a program's path can hold every character. */
function unitCommand({ root, wave }: Pick<LoginJob, 'root' | 'wave'>, ...args: string[]): string {
  const words = ['-c', 'cd "$1" && shift && exec "$@"', 'wave', root, ...wave, ...args];
  return ['/bin/sh', ...words.map((word) => unitWord(word).split('$').join('$$'))].join(' ');
}

const systemd: ServiceManager = {
  file: (name) => join(unitFolder(), `wave-${name}.service`),
  link: (name) => join(unitFolder(), 'default.target.wants', `wave-${name}.service`),
  command: (job) => unitCommand(job, 'up'),
  text: (job) => `# ${NOTE}
[Unit]
Description=Wave for ${job.name}

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=${systemd.command(job)}
ExecStop=${unitCommand(job, 'down', '--here')}
Restart=on-failure
RestartSec=${RETRY_SECONDS}
# Agents, and the server that other checkouts share, outlive this unit. Wave itself restarts what is killed.
KillMode=process
OOMPolicy=continue
${Object.entries(job.env)
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`)
  .join('\n')}

[Install]
WantedBy=default.target
`,
};

const xml = (text: string): string => text.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`);
const string = (text: string): string => `<string>${xml(text)}</string>`;

const launchd: ServiceManager = {
  file: (name) => join(homedir(), 'Library', 'LaunchAgents', `wave.${name}.plist`),
  command: ({ root, wave }) => `<key>WorkingDirectory</key>${string(root)}
  <key>ProgramArguments</key><array>${[...wave, 'up'].map(string).join('')}</array>`,
  text: (job) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${NOTE} -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(`wave.${job.name}`)}
  ${launchd.command(job)}
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${RETRY_SECONDS}</integer>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardErrorPath</key>${string(job.log)}
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(job.env)
  .map(([name, value]) => `    <key>${xml(name)}</key>${string(value)}`)
  .join('\n')}
  </dict>
</dict>
</plist>
`,
};

export const SERVICE_MANAGERS = { systemd, launchd };
