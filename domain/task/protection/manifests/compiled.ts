import { dig, type Folder, textsOf } from '../../commands/folder.js';
import { baseName, dirName } from '../../commands/paths.js';
import { dataOf, linesOf, linesWithout, type ManifestReader } from './settings.js';

const SLASH_COMMENT = /^[ \t]*\/\/.*/gm;
const XML_COMMENT = /<!--((?!--)[\s\S])*-->/g;

const CARGO_KEYS =
  `lints workspace.lints workspace.exclude workspace.default-members package.build package.autotests package.autolib
  package.autobins package.autoexamples lib.path lib.test lib.doctest lib.harness profile.dev.debug-assertions
  profile.dev.overflow-checks profile.test.debug-assertions profile.test.overflow-checks`.split(/\s+/);

export const cargoToml: ManifestReader = (manifest) => {
  const data = dataOf(manifest);
  const { before } = manifest;
  const listed = (key: string): string[] => textsOf(dig(data, ...key.split('.'))).map((item) => `${key}: ${item}`);
  const targets = (from: unknown, kind: string): unknown[] => [dig(from, kind) ?? []].flat();
  // A row may add an entry for a new test. An entry for a test that Cargo already found could switch that test off.
  const isOld = (test: unknown): boolean =>
    [`tests/${dig(test, 'name')}.rs`, `tests/${dig(test, 'name')}/main.rs`, ...textsOf(dig(test, 'path'))].some(
      before.has,
    ) || targets(before.data('Cargo.toml'), 'test').some((other) => dig(other, 'name') === dig(test, 'name'));
  return {
    fixed: [
      ...CARGO_KEYS.flatMap((key) => linesOf(dig(data, ...key.split('.')), key)),
      ...targets(data, 'test')
        .filter(isOld)
        .flatMap((test) => linesOf(test, `test.${dig(test, 'name')}`)),
      ...targets(data, 'bin').flatMap((bin) => linesOf(bin, `bin.${dig(bin, 'name')}`, /\.(name|path|doc|bench)$/)),
    ],
    growing: [...listed('workspace.members'), ...listed('features.default')],
  };
};

/** Cargo runs a build.rs only beside a Cargo.toml. Elsewhere the file is a module like any other. */
export const buildScript: ManifestReader = ({ text, folder }) => ({
  fixed: folder.has('Cargo.toml') ? linesWithout(text, SLASH_COMMENT) : [],
});

const isInModule = (dir: string, top: Folder): boolean =>
  dir !== '.' && (top.at(dirName(dir)).has('go.mod') || isInModule(dirName(dir), top));

/** `./...` stops at the edge of a module, so a new go.mod takes its folder out of the checks. */
export const goMod: ManifestReader = ({ path, text, before, top }) => ({
  fixed: [
    ...(text && isInModule(dirName(path), top) && before.files.some((file) => file.endsWith('.go')) ? ['module'] : []),
    ...linesWithout((text.match(/^[ \t]*ignore\b\s*(\([^)]*\)|.*)/gm) ?? []).join('\n')),
  ],
});

export const goWork: ManifestReader = ({ text }) => ({
  fixed: [],
  growing: text.replace(/\/\/.*|^[ \t]*replace\s*(\([^)]*\)|.*)/gm, '').match(/(?<=[\s("])\.[^\s")]*/g) ?? [],
});

/** With an older runner, another provider or no engine, Maven finds no tests, and passes. */
const CHOOSES_TESTS =
  /(surefire|failsafe)-plugin<\/artifactId>\s*<version>[^<]*|<[\w.-]*(surefire|failsafe)[\w.-]*>[^<]+|<artifactId>surefire-[^<]*|(?<=<exclusion>(?:(?!<\/exclusion>)[\s\S]){0,300})>[^<>]*(junit|testng|spock)[^<]*/gi;

export const pom: ManifestReader = ({ text }) => {
  const bare = text.replace(XML_COMMENT, '');
  const rest = linesWithout(
    bare,
    /<(dependency|description|developers|licenses|scm|module)>[\s\S]*?<\/\1>/g,
    /<\/?(dependencies|dependencyManagement|properties|modules)>|<([\w.-]*version|version\.[\w.-]+)>[^<]*<\/\2>/gi,
  );
  return {
    fixed: [...rest, ...(bare.match(CHOOSES_TESTS) ?? []).map((match) => match.replace(/\s+/g, ''))],
    growing: bare.match(/<module>.*?<\/module>|<artifactId>(junit|testng|spock)[^<]*/g) ?? [],
  };
};

const INCLUDE = /^[ \t]*include[ (]+["'][\w\s"':,.-]*\)?$/gm;

/** Only coordinates may follow the configuration's name, since a call there could do anything. */
const DEPENDENCY =
  /^[ \t]*(\w*(implementation|api|compileOnly|runtimeOnly|developmentOnly|annotationProcessor)|kapt|ksp)(?=[ (])([ (),]|"([^"$\n]|\$\w|\$\{[\w.]+\})*"|'[^'\n]*'|(libs|projects)(\.\w+)+\b|(project|(enforced)?platform|kotlin|testFixtures)(?=\()|(group|name|version) ?[:=])+(\/\/.*)?$/gim;

export const gradle: ManifestReader = ({ path, text }) => {
  const isSettings = baseName(path).startsWith('settings');
  const version = /^[ \t]*((val|def) )?[\w.]*version\w* *=? *["']?[\w.+-]+["']?$|\bversion[ (]["'][\w.+-]+["']/gim;
  return {
    fixed: linesWithout(
      text,
      SLASH_COMMENT,
      DEPENDENCY,
      /^dependencies \{\s*\}/gm,
      version,
      ...(isSettings ? [INCLUDE] : []),
    ),
    // Without its engine, a framework's tests are not found.
    growing: isSettings
      ? (text.match(INCLUDE) ?? []).flatMap((line) => line.match(/["'][^"']+["']/g) ?? [])
      : (text.replace(SLASH_COMMENT, '').match(/\b(junit|testng|spock)[a-z.-]*/g) ?? []),
  };
};

export const sbt: ManifestReader = ({ text }) => ({
  fixed: linesWithout(
    text,
    SLASH_COMMENT,
    /(libraryDependencies *\+= *)?"[\w.-]+" *%+ *"[\w.-]+"( *% *("[^"\n]*"|[\w.]+))+,?/g,
  ),
});

export const msbuild: ManifestReader = ({ text }) => ({
  fixed: linesWithout(
    text,
    XML_COMMENT,
    /<(Package|Project)Reference Include[^>]*?(\/>|>[\s\S]*?<\/\1Reference>)|<\/?ItemGroup>|<(\w*Version\w*)>[^<]*<\/\3>/g,
  ),
  growing: text.replace(XML_COMMENT, '').match(/Include="[^"]*(test|xunit|nunit)[^"]*"/gi) ?? [],
});

/** Every new source file changes a CMakeLists.txt, so only its commands about tests and warnings count. */
export const cmake: ManifestReader = ({ text }) => {
  const commands = text.replace(/#.*/g, '').match(/\b\w+\s*\([^()]*\)/g) ?? [];
  return {
    fixed: commands.filter((one) => /DISABLED|WILL_FAIL|SKIP_|BUILD_TESTING|CTEST_|-Wno-|^return/.test(one)),
    growing: commands.flatMap(
      (one) => /^(add_test|add_subdirectory|enable_testing|\w+_discover_tests)[\s\S]*|-Werror/i.exec(one)?.[0] ?? [],
    ),
  };
};
