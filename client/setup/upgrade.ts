import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { Project } from '../../adapters/project/project.js';
import { ignoreProjections } from '../../adapters/project/scribe.js';
import { saveText } from '../../adapters/system/files.js';
import { readTextFile } from '../../adapters/system/text-file.js';
import { blocks, bullets, inline } from '../../domain/base/markdown.js';
import { naturalOrder } from '../../domain/base/text.js';
import { parseJsonFile } from '../../domain/config/json-file.js';
import { headingText, nodesUnder, parseDocument } from '../../domain/sources/markdown/document.js';
import { textOf } from '../../domain/sources/wave-file/sections.js';
import { PROJECTIONS } from '../../domain/views/documents/paths.js';
import { packageFile } from '../../worker/home/files.js';
import { diagnose } from './doctor/diagnose.js';
import type { DoctorFinding } from './doctor/finding.js';

const STATE = `${PROJECTIONS}/install-state.json`;

/** Keys that Wave does not know are kept. */
const InstallState = z
  .looseObject({ packageName: z.string(), installedVersion: z.string(), history: z.array(z.unknown()) })
  .partial();
type InstallState = z.infer<typeof InstallState>;

export interface Release {
  version: string;
  notes: string;
}

export interface Upgrade {
  /** The package and version that the repository was last set up for. */
  from: string | null;
  to: string;
  report: string;
  releases: Release[];
  findings: DoctorFinding[];
}

const ownPackage = async (): Promise<{ name: string; version: string }> =>
  JSON.parse(await readFile(packageFile('package.json'), 'utf8'));

async function readState(root: string): Promise<InstallState> {
  return existsSync(join(root, STATE)) ? parseJsonFile(STATE, await readTextFile(root, STATE), InstallState).value : {};
}

/** Notes in `.wave/install-state.json` that the repository now runs on this version. */
export async function recordInstall(root: string, action: string): Promise<void> {
  const [state, { name, version }] = await Promise.all([readState(root), ownPackage()]);
  const at = new Date().toISOString();
  const history = [...(state.history ?? []), { at, action, version }];
  const next = { schemaVersion: 1, initializedAt: at, ...state, packageName: name, installedVersion: version };
  await ignoreProjections(root);
  await saveText(join(root, STATE), `${JSON.stringify({ ...next, lastUpgradeAt: at, history }, null, 2)}\n`);
}

/** Wave's releases, newest first. With a project, only those since it was last set up or upgraded. */
export async function changelog(since?: Project): Promise<Release[]> {
  const document = parseDocument('CHANGELOG.md', await readFile(packageFile('CHANGELOG.md'), 'utf8'));
  const releases = document.nodes.flatMap((node) =>
    node.type === 'heading' && node.depth === 2
      ? { version: headingText(document, node), notes: textOf(document, nodesUnder(document.nodes, node)) }
      : [],
  );
  const { packageName, installedVersion = '' } = since ? await readState(since.root) : {};
  // Another package's versions cannot be compared with Wave's.
  if (packageName !== (await ownPackage()).name) return releases;
  // "Unreleased" sorts after every number, and would be new for ever.
  const numbered = releases.filter(({ version }) => /^\d/.test(version));
  return numbered.filter(({ version }) => naturalOrder(version, installedVersion) > 0);
}

export const renderReleases = (releases: readonly Release[]): string =>
  blocks(...releases.map(({ version, notes }) => `## ${version}\n\n${notes}`));

/** Records this version, and writes a report of what is new and what to fix. None of the user's files is edited. */
export async function upgrade(project: Project): Promise<Upgrade> {
  const { root } = project;
  const [state, own, releases] = await Promise.all([readState(root), ownPackage(), changelog(project)]);
  const findings = (await diagnose(root)).filter(({ status }) => status !== 'ok');
  const from = state.installedVersion ? `${state.packageName ?? 'version'} ${state.installedVersion}` : null;
  const to = `${own.name} ${own.version}`;
  const report = `${PROJECTIONS}/upgrade-history/${new Date().toISOString().replace(/[:.]/g, '-')}.md`;
  const text = blocks(
    `# Upgrade to ${to}`,
    from && `From ${inline(from)}.`,
    '## To look at',
    bullets(findings.map(({ status, topic, message }) => inline(`${topic} (${status}): ${message}`))) || 'Nothing.',
    renderReleases(releases),
  );
  await saveText(join(root, report), `${text}\n`);
  await recordInstall(root, 'upgrade');
  return { from, to, report, releases, findings };
}
