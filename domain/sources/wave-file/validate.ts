import { matchesFile } from '../../base/files.js';
import { NAME_PATTERN } from '../../base/ids.js';
import { clip, listed } from '../../base/text.js';
import { MAX_ROWS } from '../../task/plan-row.js';
import { valuesIn } from '../common/source-row.js';
import type { Companions } from './companions.js';
import type { WaveFile } from './read.js';
import { type AgentInRole, promptedRoles } from './roles.js';
import type { ReportFault } from './sections.js';
import type { LaneSettings } from './settings.js';

export const DELIVERY_ID = 'PR';

/** A wave file with all that it is judged against. */
export interface LoadedWave extends Companions {
  path: string;
  number: number;
  lane: LaneSettings;
  wave: WaveFile;
  members: AgentInRole[];
}

type Rule = Exclude<keyof LaneSettings['validation'], 'requiredPromptReferences'>;

const applies = ({ lane, number }: LoadedWave, rule: Rule): boolean =>
  number >= (lane.validation[rule] ?? Number.POSITIVE_INFINITY);

function checkIds({ wave: { agents }, lane }: LoadedWave, report: ReportFault): void {
  if (agents.length >= MAX_ROWS) report(null, `it has ${MAX_ROWS} agents or more. Split it into several waves.`);
  for (const agent of agents) {
    const { id, line } = agent;
    const first = agents.find((other) => other.id.toLowerCase() === id.toLowerCase());
    const roles = promptedRoles(agent, lane);
    if (!NAME_PATTERN.test(id)) report(line, `"${clip(id, 60)}" cannot be an agent's id. Use one such as A1.`);
    if (id.toUpperCase() === DELIVERY_ID) report(line, `the id ${id} is kept for the wave's pull request. Rename it.`);
    if (first !== agent) report(line, `agent ${id} is here twice, also on line ${first?.line}. Rename one.`);
    if (roles.length > 1) report(line, `agent ${id} has the role prompts of ${listed(roles)}. Give it one role.`);
  }
}

function checkDeliverables({ members }: LoadedWave, report: ReportFault): void {
  for (const { id, files, deliverables, artifacts } of members.filter((member) => member.files.length > 0)) {
    const owned = valuesIn(files);
    for (const { value, line } of [...deliverables, ...artifacts]) {
      if (/\/$|\*/.test(value)) report(line, `${value} must be one file, not a folder or a glob.`);
      else if (!matchesFile(owned, value) || /^\/|(^|\/)\.\.\//.test(value))
        report(line, `agent ${id} must deliver ${value}, but does not own it. Add it under "File ownership".`);
    }
  }
}

function checkComponents({ wave, members, matrix, lane, number }: LoadedWave, report: ReportFault): void {
  const { matrixPath } = lane;
  const components = new Map(Object.entries(matrix?.components ?? {}));
  const planned = (id: string): string | undefined =>
    components.get(id)?.promotions.find((promotion) => promotion.wave === number)?.target;
  const isPromoted = (id: string): boolean => wave.promotions.some(({ key }) => key === id);
  for (const { key: id, value: level, line } of wave.promotions) {
    if (!members.some((member) => member.components.some(({ value }) => value === id)))
      report(line, `no agent owns ${id}. Name it under one agent's "### Components".`);
    if (!matrix) continue;
    if (!components.has(id)) report(line, `${id} is not a component in ${matrixPath}.`);
    else if (!matrix.levels.some((known) => known.toLowerCase() === level.toLowerCase()))
      report(line, `"${clip(level, 60)}" is not a level in ${matrixPath}. Use ${listed(matrix.levels, 'or')}.`);
    else if (planned(id)?.toLowerCase() !== level.toLowerCase())
      report(
        line,
        `it promotes ${id} to ${level}, but ${matrixPath} has ${planned(id) ?? 'nothing'} for wave ${number}.`,
      );
  }
  for (const id of components.keys()) {
    if (planned(id) && !isPromoted(id))
      report(null, `${matrixPath} plans "- ${id}: ${planned(id)}" for it. Add that under "## Component promotions".`);
  }
  for (const member of members) {
    for (const { value, line } of member.components.filter(({ value }) => !isPromoted(value)))
      report(line, `agent ${member.id} owns ${value}, which is not under "## Component promotions".`);
  }
}

function checkSharedDocs(loaded: LoadedWave, report: ReportFault): void {
  const { members, lane } = loaded;
  const steward = members.find(({ role }) => role === 'documentation');
  if (!steward || !applies(loaded, 'requireDocumentationStewardFromWave')) return;
  const owned = valuesIn(steward.files);
  const missing = lane.sharedPlanDocs.filter((path) => owned.length > 0 && !matchesFile(owned, path));
  if (missing.length > 0) report(steward.line, `agent ${steward.id} must own ${listed(missing)} (sharedPlanDocs).`);
  for (const { value, line } of members.flatMap((member) => (member.role === 'documentation' ? [] : member.files))) {
    if (lane.sharedPlanDocs.includes(value)) report(line, `only ${steward.id} may own ${value} (sharedPlanDocs).`);
  }
}

function checkRequired(loaded: LoadedWave, report: ReportFault): void {
  const { wave, members, lane, standingPrompts } = loaded;
  const demand = (rule: Rule, isMet: unknown, line: number | null, lack: string): void => {
    if (!isMet && applies(loaded, rule)) report(line, `${lack} (validation.${rule}).`);
  };
  const has = (wanted: AgentInRole['role']): boolean => members.some(({ role }) => role === wanted);
  demand('requireDocumentationStewardFromWave', has('documentation'), null, 'it has no documentation steward');
  demand('requireIntegrationStewardFromWave', has('integration'), null, 'it has no integration steward');
  demand('requireContext7DeclarationsFromWave', wave.context7, null, 'it has no "## Context7 defaults"');
  const promotes = wave.promotions.length > 0 || !has('implementer');
  demand('requireComponentPromotionsFromWave', promotes, null, 'it has no "## Component promotions"');
  for (const { id, line, role, context7, contract, components, prompt, rolePrompts } of members) {
    const lacks = (section: string): string => `agent ${id} has no "### ${section}"`;
    demand('requireContext7DeclarationsFromWave', context7, line, lacks('Context7'));
    if (role === 'implementer') {
      demand('requireExitContractsFromWave', contract !== undefined, line, lacks('Exit contract'));
      demand('requireAgentComponentsFromWave', components.length > 0, line, lacks('Components'));
    }
    const whole = [...rolePrompts.map(({ value }) => standingPrompts.get(value)), prompt].join('\n');
    const missing = lane.validation.requiredPromptReferences?.filter((path) => !whole.includes(path)) ?? [];
    if (prompt && missing.length > 0)
      report(line, `the prompt of agent ${id} must name ${listed(missing)} (validation.requiredPromptReferences).`);
  }
}

export function validateWave(loaded: LoadedWave, report: ReportFault): void {
  for (const check of [checkIds, checkDeliverables, checkComponents, checkSharedDocs, checkRequired])
    check(loaded, report);
}
