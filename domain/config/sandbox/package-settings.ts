// Rewrites the user's settings of a package manager for the sandbox, which gets no login.

import { looksRandom } from '../../base/secrets/values.js';

const holdsCredential = (line: string): boolean =>
  /_auth|npmAuth|password|(?<!"cargo:)token|secret|^\s*key\s*=/i.test(line) ||
  looksRandom(/:\/\/[^/]*(\/.*)/.exec(line)?.[1] ?? '');

export const withoutCredentials = (text: string): string =>
  text.replace(/(?<=\/\/)[^/\s]*@/g, '').replace(/^.*$/gm, (line) => (holdsCredential(line) ? '' : line));

/** Whether a whole file may be shown. It may be a script, in which a login has no fixed form. */
export const holdsNoLogin = (text: string): boolean =>
  text === withoutCredentials(text) && !/key\b|auth|pass|credential/i.test(text) && !looksRandom(text);

/** A secret may have any name in `gradle.properties`, so only Gradle's own settings are kept. */
export const gradleSettings = (text: string): string =>
  withoutCredentials(text.match(/^\uFEFF?org\.gradle\.(?!project\.).*/gm)?.join('\n') ?? '');

/** mise's choice of versions, without the user's variables, which stand in the same file. */
export function miseSettings(text: string): string {
  const tables = text.split(/^(?=[ \t]*\[)/m).filter((table) => /^\s*\[(tools|settings|alias)\b/.test(table));
  return withoutCredentials(tables.join(''));
}

/** What is inside the first such element of Maven's settings. */
export const mavenSetting = (text: string, name: string): string =>
  new RegExp(`<${name}>(.*?)</${name}>`, 's').exec(text.replace(/<!--.*?-->/gs, ''))?.[1]?.trim() ?? '';

/** The folder of a local repository in which `mvn install` puts the module of this `pom.xml`. */
export function mavenModuleFolder(pom: string): string {
  const own = pom.replace(
    /<(parent|dependencies|dependencyManagement|build|reporting|profiles|distributionManagement)>.*?<\/\1>/gs,
    '',
  );
  const group = mavenSetting(own, 'groupId') || mavenSetting(mavenSetting(pom, 'parent'), 'groupId');
  const folder = `${group.replaceAll('.', '/')}/${mavenSetting(own, 'artifactId')}`;
  return /^([\w-]+\/)+\w[\w.-]*$/.test(folder) ? folder : '';
}

/** A profile's properties often hold a passphrase or a token, under any name. */
export const withoutMavenLogins = (text: string): string =>
  text
    .replace(/<!--.*?-->/gs, '')
    .replace(/<(servers|properties)>.*?<\/\1>/gs, '')
    .replace(
      /(?<=<url>)[^<]*/g,
      (url) => withoutCredentials(url).trim() || url.replace(/(\/\/)(?:[^/]*@)?([^/]*).*/s, '$1$2'),
    );

/** Stands for the proxy's port, which Maven cannot take from a variable. */
export const PORT_MARK = '@PORT@';

/**
 * The user's settings, with the sandbox's proxy. `held` is the address of the user's own local repository, which is
 * asked first. `local` is the one that Maven writes to, if that is not the usual one.
 */
export function mavenSettings(own: string, held: string, local = ''): string {
  const element = (name: string, inner: string): string => `<${name}>${inner}</${name}>`;
  const kept = (name: string, more = ''): string => element(name, `${mavenSetting(own, name)}${more}`);
  const proxy = (protocol: string): string => `<proxy><id>${protocol}</id><protocol>${protocol}</protocol>
    <host>127.0.0.1</host><port>${PORT_MARK}</port>
    <username>\${env.WAVE_PROXY_USER}</username><password>\${env.WAVE_PROXY_PASSWORD}</password></proxy>`;
  // A local repository need not hold checksums.
  const policy = element('checksumPolicy', 'ignore');
  const source = `<id>wave-held</id><url>${held.replaceAll('&', '&amp;')}</url>${element('releases', policy)}${element('snapshots', policy)}`;
  const profile = `<profile><id>wave-held</id>
    <repositories><repository>${source}</repository></repositories>
    <pluginRepositories><pluginRepository>${source}</pluginRepository></pluginRepositories></profile>`;
  // A mirror that names a repository goes before one of `*`, which would send these requests to the network.
  const mirror = `<mirror><id>wave-held</id><mirrorOf>wave-held</mirrorOf>${element('url', mavenSetting(source, 'url'))}</mirror>`;
  const parts = [
    element('localRepository', local),
    element('offline', mavenSetting(own, 'offline') || 'false'),
    kept('pluginGroups'),
    kept('servers'),
    element('proxies', `${proxy('https')}${proxy('http')}`),
    kept('mirrors', mirror),
    kept('profiles', profile),
    kept('activeProfiles', element('activeProfile', 'wave-held')),
  ];
  return element('settings', parts.join('\n'));
}
