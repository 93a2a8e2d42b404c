import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { shellWord } from '../../../domain/base/text.js';
import { CACHES } from '../../../domain/config/sandbox/defaults.js';
import {
  gradleSettings,
  holdsNoLogin,
  mavenModuleFolder,
  mavenSetting,
  mavenSettings,
  miseSettings,
  PORT_MARK,
  withoutCredentials,
  withoutMavenLogins,
} from '../../../domain/config/sandbox/package-settings.js';
import type { Policy } from '../../processes/sandbox/policy.js';
import { shortDigest } from '../../system/digest.js';
import { textOf } from '../../system/files.js';
import { configHome } from '../../system/home.js';
import { isFileBelow, isInAny, pathWithin, readPlainFile, writeBelow } from '../../system/untrusted-files.js';
import { has, type PackageFiles, pathsOf } from './project-files.js';
import { below, linkInto, userCaches, usersFolder } from './user-caches.js';
import {
  cargoSettingsFile,
  gradleScripts,
  harmlessSettings,
  mavenSettingsFile,
  movableSettings,
} from './user-settings.js';

// Package managers get a cache in the sandbox, with the user's settings and none of their tokens.

/** What they need of a policy. */
type Needs = Required<Pick<Policy, 'env' | 'read' | 'hide' | 'prelude'>>;

/** A worktree, its cache, and what the configuration lets the sandbox read and write, or hides. */
interface Room extends Pick<Policy, 'read' | 'write' | 'hide'> {
  dir: string;
  cache: string;
}

/** Writes a file in the cache, and again only when its content is new, since the set-up may have added to it. */
function provide({ cache }: Room, name: string, content: string | Buffer): string {
  const [note, digest] = [`provided/${name}`, shortDigest(content.toString())];
  const isCurrent = isFileBelow(cache, join(cache, note)) && readPlainFile(join(cache, note)) === digest;
  if (!isCurrent || !existsSync(join(cache, name))) {
    writeBelow(cache, name, content);
    writeBelow(cache, note, digest);
  }
  return join(cache, name);
}

/** The text of a file of settings. It keeps its logins only if the configuration lets the sandbox read that file. */
const allowedText = ({ read, write, hide }: Room, path: string, clean: (text: string) => string): string =>
  isInAny([...read, ...write], path) && !isInAny(hide, path) ? textOf(path) : clean(textOf(path));

const nothing = (): string => '';

/** pre-commit's database has the addresses of other projects' hooks too. Its bytes must stay in their places. */
const withLoginsBlanked = (bytes: string): Buffer =>
  Buffer.from(
    bytes.replace(/(?<=https?:\/\/)[\w:%.~-]+(?=@)/g, (login) => 'x'.repeat(login.length)),
    'latin1',
  );

/** What each home of a tool gets from the user's, by the variable that moves that home. */
function furnish(room: Room, variable: string, from: string): void {
  const copy = (path: string, clean: (text: string) => string, name = relative(from, path)): void => {
    if (textOf(path)) provide(room, join(variable.toLowerCase(), name), allowedText(room, path, clean));
  };
  if (variable === 'COREPACK_HOME') copy(join(from, 'lastKnownGood.json'), String);
  if (variable === 'CARGO_HOME') {
    copy(cargoSettingsFile(), withoutCredentials, 'config.toml');
    copy(join(from, 'credentials.toml'), nothing);
  }
  if (variable === 'GRADLE_USER_HOME') {
    copy(join(from, 'gradle.properties'), gradleSettings);
    for (const path of gradleScripts()) copy(path, (text) => (holdsNoLogin(text) ? text : ''));
  }
  if (variable === 'PRE_COMMIT_HOME' && existsSync(join(from, 'db.db')) && !isInAny(room.hide, from))
    provide(room, 'pre_commit_home/db.db', withLoginsBlanked(readFileSync(join(from, 'db.db'), 'latin1')));
}

/** Maven has no variable for its settings, and finds them by the JVM's idea of the home folder. */
function maven(files: PackageFiles, room: Room): Needs {
  const [home, m2] = [join(room.cache, 'jvm'), usersFolder('MAVEN_USER_HOME', '.m2')];
  const named = mavenSetting(textOf(mavenSettingsFile()), 'localRepository').replace(
    /\$\{(user\.home|env\.HOME)\}/,
    homedir,
  );
  const held = named || join(homedir(), '.m2/repository');
  const own = allowedText(room, mavenSettingsFile(), withoutMavenLogins);
  const settings = mavenSettings(own, pathToFileURL(held).href, isInAny(room.write, held) ? held : '');
  const [draft, path] = [provide(room, 'jvm/.m2/draft.xml', settings), join(home, '.m2/settings.xml')].map(shellWord);
  const shown = [...room.read, ...room.write].flatMap((each) => pathWithin(homedir(), each)?.split('/')[0] || []);
  linkInto(room.cache, 'jvm', homedir(), [
    '.m2/toolchains.xml',
    '.m2/settings-security.xml',
    '.sdkman',
    '.jdks',
    '.asdf',
    ...shown,
  ]);
  linkInto(room.cache, 'jvm/.m2', m2, below(m2, 'wrapper/dists/*/*'), room.hide);
  // Maven 3.9 reads the user's repository where it is. An older one copies what it needs, which is allowed offline too.
  const options = [`"-Duser.home=${home}"`, `"-Dmaven.repo.local.tail=${held}"`, '-Daether.offline.protocols=file'];
  return {
    env: { MAVEN_USER_HOME: join(home, '.m2') },
    read: [held, join(m2, 'wrapper/dists'), join(homedir(), '.m2/toolchains.xml')],
    // The user's installed copy of a module would stand in for one that a row has removed or broken.
    hide: pathsOf(files, /pom\.xml$/)
      .flatMap((pom) => mavenModuleFolder(textOf(pom)) || [])
      .map((folder) => join(held, folder)),
    prelude: [
      `export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS "${shellWord(options.join(' '))}`,
      `login=\${HTTP_PROXY#http://}; login=\${login%@*}; export WAVE_PROXY_USER=\${login%%:*} WAVE_PROXY_PASSWORD=\${login#*:}`,
      `sed "s/${PORT_MARK}/\${HTTP_PROXY##*:}/" ${draft} >${path}.$WAVE_PROXY_USER && mv ${path}.$WAVE_PROXY_USER ${path}`,
    ],
  };
}

export function packageNeeds(files: PackageFiles, room: Room): Needs {
  const [home, { dir, cache }] = [homedir(), room];
  // npm warns of pnpm's setting, so that is set only for a project that uses pnpm.
  const isUsed = (name: string): boolean =>
    !name.endsWith('store_dir') ||
    has(files, /pnpm-(lock|workspace)\.yaml$/) ||
    existsSync(join(dir, 'pnpm-lock.yaml'));
  const own = Object.entries(CACHES).filter(([name, usual]) => isUsed(name) && !isInAny(room.write, join(home, usual)));
  const env = Object.fromEntries(
    own.map(([name]) => [name, join(cache, name.toLowerCase().replace(/^pnpm_c/, 'npm_c'))]),
  );
  const read = harmlessSettings();
  for (const [variable, { folder, shown, linked }] of Object.entries(userCaches(files))) {
    if (!env[variable]) continue;
    read.push(...shown.map((path) => join(folder, path)));
    linkInto(cache, variable.toLowerCase(), folder, linked, room.hide);
    furnish(room, variable, folder);
    const modules = join(folder, 'caches/modules-2');
    if (variable === 'GRADLE_USER_HOME' && existsSync(modules) && !isInAny(room.hide, modules))
      env.GRADLE_RO_DEP_CACHE = join(folder, 'caches');
  }
  // These would follow XDG_CACHE_HOME, even where the configuration shares the user's own.
  for (const [name, usual] of Object.entries(CACHES)) if (usual.startsWith('.cache/')) env[name] ??= join(home, usual);
  for (const [variable, file] of Object.entries(movableSettings()).filter(([, path]) => path))
    env[variable] = isInAny(room.read, file)
      ? file
      : provide(room, variable.toLowerCase(), withoutCredentials(textOf(file)));

  const mise = textOf(process.env.MISE_GLOBAL_CONFIG_FILE ?? '') || textOf(join(configHome(), 'mise/config.toml'));
  if (mise) env.MISE_GLOBAL_CONFIG_FILE = provide(room, 'mise.toml', miseSettings(mise));
  const browsers = ['.cache', 'Library/Caches'].map((name) => join(home, name, 'ms-playwright')).find(existsSync);
  const jvm = has(files, /pom\.xml$/) ? maven(files, room) : undefined;
  return {
    env: {
      ...env,
      ...jvm?.env,
      // pnpm would keep what an install script made in its store, which later set-ups start from.
      ...(env.npm_config_store_dir && {
        npm_config_side_effects_cache: 'false',
        pnpm_config_side_effects_cache: 'false',
      }),
      MISE_TRUSTED_CONFIG_PATHS: dir,
      // The user's toolchains are read-only. So rustup says which to install, and does not try.
      RUSTUP_AUTO_INSTALL: '0',
      // git gives up on the sandbox's proxy without this. pre-commit drops the setting that otherwise says so.
      GIT_HTTP_PROXY_AUTHMETHOD: 'basic',
      ...(browsers && { PLAYWRIGHT_BROWSERS_PATH: browsers }),
    },
    read: [...read, ...(jvm?.read ?? [])],
    hide: jvm?.hide ?? [],
    // Yarn 2 and later ignore the usual variables of a proxy.
    prelude: ['export YARN_HTTP_PROXY=$HTTP_PROXY YARN_HTTPS_PROXY=$HTTPS_PROXY', ...(jvm?.prelude ?? [])],
  };
}
