import { uniq, uniqBy } from 'es-toolkit';
import { describeProblem, type Problem } from '../../base/errors.js';
import { matchesFile } from '../../base/files.js';
import { blocks } from '../../base/markdown.js';
import { clip } from '../../base/text.js';
import type { RowAgent } from '../../config/executors.js';
import type { Part } from '../../task/part.js';
import { type Gate, isSameSource, type RowSpec, type RowText } from '../../task/plan-row.js';
import { blankRow, fail, type SourceRow, valuesIn } from '../common/source-row.js';
import { composeWave, type PlanInput, type WavePlan } from '../common/wave-plan.js';
import { docsRequest } from './context7.js';
import { assignExecutors, type ExecutorOptions, formatNotice } from './executors.js';
import type { AgentInRole } from './roles.js';
import type { ReportFault } from './sections.js';
import { DELIVERY_ID, type LoadedWave, validateWave } from './validate.js';

type Promotion = NonNullable<Part['promotions']>[number];

const DELIVERY_TEXT: RowText = {
  body: "This row holds the merged work of all the wave's agents, as one pull request. Change only what you are asked to.",
  criteria: ["The requested change is made, and the rest of the wave's work still holds."],
};

/** The wave's promotions, with the levels as the matrix spells them. */
function promotionsOf({ wave, matrix }: LoadedWave): Promotion[] {
  return wave.promotions.map(({ key, value }) => ({
    component: key,
    level: matrix?.levels.find((level) => level.toLowerCase() === value.toLowerCase()) ?? value,
  }));
}

function keepsMatrix({ members, wave }: LoadedWave, member: AgentInRole): boolean {
  const keeper = members.findLast(({ role }) => role === 'documentation') ?? members.at(-1);
  return member === keeper && wave.promotions.length > 0;
}

function partOf(loaded: LoadedWave, member: AgentInRole): Part {
  const { role, contract, capabilities } = member;
  const components = valuesIn(member.components);
  const all = promotionsOf(loaded);
  const promotions = all.filter(({ component }) => components.includes(component));
  const artifacts = member.artifacts.filter(
    ({ requiredFor }) =>
      !requiredFor.length || promotions.some(({ level }) => requiredFor.includes(level.toLowerCase())),
  );
  const deliverables = uniq([...member.deliverables, ...artifacts].map(({ value }) => value));
  return {
    role,
    ...(contract && { contract }),
    components,
    promotions,
    capabilities,
    deliverables,
    ...(keepsMatrix(loaded, member) && { matrix: { path: loaded.lane.matrixPath, promotions: all } }),
  };
}

/** A closing role that lists no files gets a place for its report. The matrix's keeper owns the matrix. */
function filesOf(loaded: LoadedWave, member: AgentInRole): SourceRow['files'] {
  const { lane, number } = loaded;
  const { id, role, line, files } = member;
  if (files.length === 0 && role === 'implementer') return [];
  const implied = [
    `${lane.wavesDir}/reviews/wave-${number}-${id}.md`,
    ...[...member.deliverables, ...member.artifacts].map(({ value }) => value),
    ...(role === 'documentation' ? [...lane.sharedPlanDocs, lane.matrixDocPath] : []),
  ];
  const owned = files.length > 0 ? files : implied.map((value) => ({ value, line }));
  const paths = valuesIn(owned);
  const lacksMatrix = keepsMatrix(loaded, member) && !matchesFile(paths, lane.matrixPath);
  return lacksMatrix ? [...owned, { value: lane.matrixPath, line }] : owned;
}

function textOf(
  { wave, standingPrompts }: LoadedWave,
  { rolePrompts, prompt, remarks, contract }: AgentInRole,
): RowText {
  const standing = rolePrompts.map(({ value }) => standingPrompts.get(value));
  const terms =
    contract &&
    `completion ${contract.completion}, durability ${contract.durability}, proof ${contract.proof}, doc-impact ${contract.docImpact}`;
  return {
    body: blocks(...standing, prompt, remarks, wave.remarks && `About the whole wave:\n\n${wave.remarks}`),
    criteria: [
      "All that the task's prompt asks for is done.",
      ...(terms ? [`The exit contract is met: ${terms}.`] : []),
    ],
  };
}

function sourceRow(loaded: LoadedWave, member: AgentInRole, { inventory }: Pick<PlanInput, 'inventory'>): SourceRow {
  const { id, title, line, role, prompt, skills } = member;
  const before = loaded.members.slice(0, loaded.members.indexOf(member));
  const isParallel = role === 'design' || role === 'implementer';
  const files = filesOf(loaded, member);
  const lack = 'owns no files. In its prompt, list them as bullets under a line "File ownership:".';
  return {
    ...blankRow({ id, file: loaded.path, line }),
    title,
    files,
    blockers: before.filter((other) => !isParallel || other.role !== role).map((other) => ({ value: other.id, line })),
    specs: skills.map((skill) => `skills/${skill}/SKILL.md`).filter((path) => inventory?.isFile(path)),
    text: textOf(loaded, member),
    findings: files.length === 0 && prompt ? [fail('text', line, lack)] : [],
  };
}

function deliveryRow({ wave }: LoadedWave, title: string, rows: readonly RowSpec[]): RowSpec[] {
  const [first] = rows;
  if (!first) return [];
  const { agent: _, ...plain } = first;
  // A Worker that revises the PR is staffed like the first implementer, without that one's own keys.
  const { executor, model } = rows.find(({ part }) => part?.role === 'implementer')?.agent ?? first.agent ?? {};
  const agent: RowAgent = { executor, model, ofLane: first.agent?.ofLane };
  const waitsOn = rows.map(({ id }) => id);
  const own = {
    id: DELIVERY_ID,
    title: clip(wave.commitMessage ?? title, 250),
    files: ['**'],
    specs: [],
    overlaps: [],
  };
  return [{ ...plain, ...own, waitsOn, agent, part: { role: 'delivery' } }];
}

function staleNotes(loaded: LoadedWave): string[] {
  const { matrix, lane } = loaded;
  return promotionsOf(loaded).flatMap(({ component, level }) => {
    const current = matrix?.components[component]?.currentLevel ?? '';
    const isPast = matrix && matrix.levels.indexOf(current) > matrix.levels.indexOf(level);
    return isPast ? `${lane.matrixPath} has ${component} at ${current}. This wave would set it back to ${level}.` : [];
  });
}

/** Agents work on commits, so the matrix's gate would fail only after they had all been paid for. */
function untrackedNotes({ wave, lane }: LoadedWave, { inventory }: Pick<PlanInput, 'inventory'>): string[] {
  const isMissing = wave.promotions.length > 0 && !inventory?.isFile(lane.matrixPath);
  return isMissing ? [`Commit ${lane.matrixPath} before this wave starts, or it cannot close.`] : [];
}

export type WaveFileInput = ExecutorOptions & Pick<PlanInput, 'inventory' | 'claims'>;

/** Judges a wave file, and gives its rows. `found` are the faults of the files that go with it. */
export function composeWaveFile(loaded: LoadedWave, input: WaveFileInput, found: readonly Problem[]): WavePlan {
  const { path, number, lane, wave, members } = loaded;
  const problems: Problem[] = [];
  const report: ReportFault = (line, cause) => problems.push({ file: path, line, cause });
  validateWave(loaded, report);
  const agents = assignExecutors(loaded, input, report);
  const docs = members.flatMap((member) => {
    const request = docsRequest(loaded, member, report);
    return request ? [[member.id, request] as const] : [];
  });
  const source = { kind: 'wave-file', path, lane: lane.name, number } as const;
  const holder = input.claims.find((claim) => isSameSource(claim.source, source));
  const title = wave.title || `Wave ${number}`;
  const content = {
    title,
    rows: members
      .filter((member) => member.prompt !== null || member.role !== 'implementer')
      .map((member) => ({
        ...sourceRow(loaded, member, input),
        withheld: holder ? `wave ${holder.wave} has it` : null,
      })),
    problems: [...wave.problems, ...found, ...uniqBy(problems, describeProblem)],
    notes: [
      ...wave.notes,
      ...staleNotes(loaded),
      ...untrackedNotes(loaded, input),
      ...formatNotice(agents, input.config),
    ],
  };
  const { config, inventory, claims } = input;
  const plan = composeWave({ source, content, config, inventory, claims, only: null });
  const rows = plan.rows.map((row): RowSpec => {
    const index = members.findIndex(({ id }) => id === row.id);
    return { ...row, part: partOf(loaded, members[index] as AgentInRole), agent: agents[index] };
  });
  const delivery = deliveryRow(loaded, title, rows);
  // A closing role is not checked, and its report does not exist yet.
  const matters = ({ row, gate, result }: Gate): boolean =>
    result === 'fail' || gate === 'overlap' || members.some(({ id, role }) => id === row && role === 'implementer');
  return {
    ...plan,
    rows: [...rows, ...delivery],
    texts: { ...plan.texts, ...Object.fromEntries(delivery.map(({ id }) => [id, DELIVERY_TEXT])) },
    declared: { ...plan.declared, ...Object.fromEntries(delivery.map(({ id, waitsOn }) => [id, waitsOn])) },
    gates: plan.gates.filter(matters),
    docs: Object.fromEntries(docs),
  };
}
