// Merges a manifest in which two rows have changed different dependencies on neighbouring lines.

import { isEqual } from 'es-toolkit';
import { fieldName, isLater, type MergeRules, mapSides, mergeOutlines, type Sides } from './merge-outlines.js';
import { bodyOf, type Part, print, readBrackets, readIndented, readJson, readToml, readXml } from './outline.js';

type Merge = (texts: Sides<string>) => string | null;

interface Manifest {
  file: RegExp;
  read(text: string): Part;
  /** The paths of the lists of dependencies. */
  lists: RegExp;
  /** The key of a part outside those lists. */
  keyOf(part: Part): string;
  /** The name of a dependency. */
  nameOf(part: Part): string;
  /** Rewrites the sides so that they can be compared, and the result back. */
  around?(texts: Sides<string>, merge: Merge): string | null;
}

const SLASHES = /\/\/.*|\/\*[\s\S]*?\*\//;

/** Python's packages are the same in any case and with any of `-`, `_` and `.`. */
const pythonName = (part: Part): string =>
  (/^["']?(\w[\w.-]*)["']?\s*(?:$|[[(<>=!~;@#])/.exec(part.head)?.[1] ?? bodyOf(part))
    .toLowerCase()
    .replace(/[-_.]+/g, '-');

const tagOf = (part: Part): string => /^<[\w.:-]+/.exec(part.head)?.[0].slice(1) ?? part.head;

function mavenName(part: Part): string {
  const names = part.parts.filter((inner) => /^(groupId|artifactId|classifier|type)$/.test(tagOf(inner)));
  return names.length ? names.map(bodyOf).sort().join() : tagOf(part);
}

function gradleName(part: Part): string {
  const text = bodyOf(part);
  const name = /["']([\w.-]+):([\w.-]+)|group\s*[:=]\s*["'](.+?)["'].*?name\s*[:=]\s*["'](.+?)["']/.exec(text);
  return name ? name.slice(1).filter(Boolean).join(':') : text;
}

/** A block's `end` belongs to the block. */
function readGemfile(text: string): Part {
  const top = readIndented(text);
  const parts: Part[] = [];
  for (const part of top.parts) {
    const block = part.head === 'end' && parts.at(-1);
    if (block) block.close += print(part);
    else parts.push(part);
  }
  return { ...top, parts };
}

const gemName = ({ head }: Part): string => /^gem[ (]*["']([^"']+)|^(ruby)\b/.exec(head)?.slice(1).join('') ?? head;

const isIndirect = (part?: Part): boolean => /\/\/ indirect/.test(part?.note ?? '');
const isGoBlock = (part: Part): boolean => part.head.endsWith('(');

function goName(part: Part): string {
  if (isGoBlock(part)) return part.head + (part.parts.every(isIndirect) ? 'indirect' : '');
  return /^((?:(?:replace|exclude|retract|tool|use|godebug)\s+)?\S+)/.exec(part.head)?.[1] ?? '';
}

/** Go writes a block of one requirement as a line, so each such line is merged as a block. */
function inGoBlocks(texts: Sides<string>, merge: Merge): string | null {
  const blocks = mapSides(texts, (text) => text.replace(/^require +([^(\s].*)/gm, 'require (\n\t$1\n)'));
  // A module that one side needs indirectly, and the other directly, is listed once.
  const isDirect = (line: string): boolean =>
    !blocks.base.includes(line) && [blocks.ours, blocks.theirs].some((text) => text.split(/\r?\n/).includes(line));
  const merged = merge(
    mapSides(blocks, (text) => text.replace(/^(.*) \/\/ indirect\r?\n/gm, (all, line) => (isDirect(line) ? '' : all))),
  )?.replace(/\s+require \(\s*\)/g, '');
  const blockOfOne = /^require \(\r?\n\t(.*)\r?\n\)/gm;
  return (texts.ours.match(blockOfOne) ? merged : merged?.replace(blockOfOne, 'require $1')) ?? null;
}

const MANIFESTS: Manifest[] = [
  {
    file: /(^|\/)(package|composer)\.json$/,
    read: readJson,
    lists: /^\n\{\n((dev|peer|optional)?dependencies|peerDependenciesMeta|overrides|resolutions|require(-dev)?)$/i,
    keyOf: fieldName,
    nameOf: fieldName,
  },
  {
    file: /(^|\/)pnpm-workspace\.yaml$/,
    read: readIndented,
    lists: /^\n(catalog|catalogs\n.*|overrides)$/,
    keyOf: fieldName,
    nameOf: fieldName,
  },
  {
    file: /(^|\/)(Cargo|[^/]+\.versions)\.toml$/,
    read: readToml,
    lists: /^\n((.*\.)?(dev-|build-)?dependencies(\..*)?|versions|libraries|plugins)$/,
    keyOf: fieldName,
    nameOf: (part) => fieldName(part).replace(/\.(workspace|version)$/, ''),
  },
  {
    file: /(^|\/)(pyproject\.toml|Pipfile)$/,
    read: readToml,
    lists:
      /^\n((project|tool\.uv)\n(dev-)?dependencies|(project\.optional-dependencies|dependency-groups)(\n.*)?|tool\.uv\.sources|tool\.poetry\.(.*[.-])?dependencies|(dev-)?packages)$/,
    keyOf: fieldName,
    nameOf: pythonName,
  },
  {
    file: /(^|\/)([^/]*(requirements|constraints)[^/]*|requirements\/[^/]+)\.(txt|in)$/,
    read: readIndented,
    lists: /^$/,
    keyOf: bodyOf,
    nameOf: pythonName,
  },
  {
    file: /(^|\/)go\.(mod|work)$/,
    read: (text) => readBrackets(text, SLASHES, false),
    lists: /^(\n\w+ \(\w* *)?$/,
    keyOf: bodyOf,
    nameOf: goName,
    around: inGoBlocks,
  },
  { file: /(^|\/)Gemfile$/, read: readGemfile, lists: /^(\ngroup .* do *)?$/, keyOf: bodyOf, nameOf: gemName },
  {
    file: /(^|\/)pom\.xml$/,
    read: readXml,
    lists: /^\nproject(\ndependencies|\ndependencyManagement\ndependencies|\nproperties)$/,
    keyOf: tagOf,
    nameOf: mavenName,
  },
  {
    file: /(^|\/)build\.gradle(\.kts)?$/,
    read: (text) => readBrackets(text, SLASHES, false),
    lists: /\ndependencies *\{ *$/,
    keyOf: (part) => (part.head.endsWith('{') ? part.head : bodyOf(part)),
    nameOf: gradleName,
  },
];

const manifestAt = (path: string): Manifest | undefined => MANIFESTS.find(({ file }) => file.test(path));
export const isManifest = (path: string): boolean => manifestAt(path) !== undefined;

function rulesOf({ read, lists, keyOf, nameOf }: Manifest): MergeRules {
  return {
    read,
    keyOf: (part, path) => (lists.test(path) ? nameOf(part) : keyOf(part)),
    isOpen: (path) => lists.test(path),
    choose({ ours, theirs }, path) {
      // Go takes the later of two versions that other modules need, so that is no row's choice.
      if (ours && theirs && isIndirect(ours) && isIndirect(theirs))
        return isLater(theirs.head, ours.head) ? theirs : ours;
      return path && !lists.test(path) && lists.test(path.replace(/\n.*$/, '')) ? null : undefined;
    },
  };
}

/** For each dependency, what all the lists say of it. */
function dependenciesIn(rules: MergeRules, top: Part): Map<string, string[]> {
  const found = new Map<string, string[]>();
  function visit({ parts }: Part, path: string): void {
    for (const part of parts.filter(({ isComment }) => !isComment)) {
      const key = rules.keyOf(part, path);
      // Cargo can give a dependency a table of its own.
      const name = /dependencies\.(.+)$/.exec(path)?.[1] ?? key;
      if (!rules.isOpen(path) || rules.isOpen(`${path}\n${key}`)) visit(part, `${path}\n${key}`);
      else found.set(name, [...(found.get(name) ?? []), bodyOf(part)].sort());
    }
  }
  visit(top, '');
  return found;
}

function mergeDependencies(rules: MergeRules, texts: Sides<string>): string | null {
  const result = mergeOutlines(rules, texts);
  if (!result) return null;
  // A dependency can stand in several lists, and move between them. What is said of it must come from one side.
  const sides = mapSides(result.sides, (side) => dependenciesIn(rules, side));
  const merged = dependenciesIn(rules, result.merged);
  const isRight = (name: string): boolean => {
    const { base, ours, theirs } = mapSides(sides, (side) => side.get(name));
    const changed = [ours, theirs].filter((side) => !isEqual(side, base));
    return (changed.length ? changed : [base]).some((side) => isEqual(side, merged.get(name)));
  };
  return [...sides.ours.keys(), ...sides.theirs.keys()].every(isRight) ? result.text : null;
}

/** Null if the file is no manifest, or if the sides disagree. */
export function mergeManifest(path: string, texts: Sides<string>): string | null {
  const manifest = manifestAt(path);
  if (!manifest) return null;
  const merge: Merge = (sides) => mergeDependencies(rulesOf(manifest), sides);
  return manifest.around ? manifest.around(texts, merge) : merge(texts);
}
