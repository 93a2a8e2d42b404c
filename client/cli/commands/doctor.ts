import { openProject } from '../../../adapters/project/project.js';
import { CONFIG_FILE } from '../../../domain/config-file.js';
import { blocks } from '../../../domain/markdown.js';
import { count } from '../../../domain/text.js';
import { diagnose } from '../../doctor/diagnose.js';
import { type Suggestion, suggestKeys } from '../../doctor/suggestions.js';
import type { Call, Outcome } from '../command.js';
import { renderFinding } from '../render/findings.js';
import { interruptible, progress } from '../terminal.js';

function renderSuggestions(suggestions: readonly Suggestion[]): string {
  return [
    `Optional: \`wave init\` now writes these keys, and your ${CONFIG_FILE} lacks them.`,
    ...suggestions.flatMap(({ key, value, why }) => [`  ${key}: ${JSON.stringify(value)}`, `      ${why}`]),
  ].join('\n');
}

export async function run({ options }: Call<{ try?: boolean }>): Promise<Outcome> {
  const findings = await interruptible((signal) => diagnose(process.cwd(), { try: options.try, progress, signal }));
  // A project that cannot be read is among the findings already.
  const suggestions = await openProject()
    .then(suggestKeys)
    .catch(() => []);
  const faults = findings.filter(({ status }) => status === 'fault').length;
  return {
    json: { ok: faults === 0, findings, suggestions },
    text: blocks(
      findings.map(renderFinding).join('\n'),
      suggestions.length > 0 && renderSuggestions(suggestions),
      faults > 0 ? `${count(faults, 'fault')} to fix.` : 'No faults found.',
    ),
    exitCode: faults > 0 ? 1 : 0,
  };
}
