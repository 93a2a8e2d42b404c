// A plan document is one Markdown file. Its table lists the rows, with what each waits on and its state (table.ts).
// Each row also has a section, under a heading that starts with its id, which holds its text, labels such as "Owns:",
// and its criteria as task boxes (sections.ts). Wave writes the states back as the rows run (edits.ts).

import type { RootContent } from 'mdast';
import type { RowText } from '../../task/plan-row.js';
import { blankRow, fail, type GateFinding, type SourceContent, type SourceRow, warn } from '../common/source-row.js';
import { headingText, lineOf, type MarkdownDoc, spanOf, tidy, titleFromName } from '../markdown/document.js';
import { readFileList } from '../markdown/file-list.js';
import { labelsNamed, oneWord, parseLabelled, readLabels, valuesOf } from '../markdown/labels.js';
import { linesOf } from '../markdown/lines.js';
import { proseOf, proseText } from '../markdown/prose.js';
import { plain, readCommands } from '../markdown/values.js';
import { findSections, type PlanSection } from './sections.js';
import { readTable, readWaitsOn, type TableEntry } from './table.js';

export function sectionText(document: MarkdownDoc, section: PlanSection): RowText {
  const blocks = section.nodes.map((node) => document.original.slice(spanOf(node).start, spanOf(node).end));
  const criteria = section.tasks.map((task) => task.text);
  return {
    body: tidy(blocks.join('\n\n')),
    criteria: criteria.length > 0 ? criteria : [proseText(document, proseOf(document, section.rest))].filter(Boolean),
  };
}

function readChecks(section: PlanSection, findings: GateFinding[]): string[] {
  return valuesOf(section.labels, 'check').flatMap(({ value, line, form }) => {
    // Without `set -e`, only the last line of a script would count.
    if (form === 'code') return tidy(value).includes('\n') ? `set -e\n${tidy(value)}` : tidy(value);
    const commands = readCommands(value);
    if (!commands)
      findings.push(fail('check', line, 'has a "Check:" that mixes words and backticks. Put only the command there.'));
    return commands ?? [];
  });
}

function readSection(document: MarkdownDoc, section: PlanSection): Partial<SourceRow> {
  const { labels, rival, heading } = section;
  const findings: GateFinding[] = [];
  const joined = (name: 'needs' | 'reservedIds'): string | null =>
    valuesOf(labels, name)
      .map(({ value }) => plain(value))
      .join('; ') || null;
  if (rival)
    findings.push(fail('section', lineOf(rival), `has two sections, here and on line ${lineOf(heading)}. Keep one.`));
  for (const { line } of valuesOf(labels, 'blockedBy')) {
    findings.push(warn('blockers', line, 'names blockers in its section. Only the "Waits on" column counts.'));
  }
  return {
    files: readFileList(labelsNamed(labels, 'files')),
    forbidden: readFileList(labelsNamed(labels, 'forbidden')),
    risk: oneWord(labels, 'risk', findings),
    worker: oneWord(labels, 'worker', findings),
    repo: oneWord(labels, 'repo', findings),
    needs: joined('needs'),
    checks: readChecks(section, findings),
    specs: readFileList(labelsNamed(labels, 'specs')).map(({ value }) => value),
    reservedIds: joined('reservedIds'),
    text: sectionText(document, section),
    findings,
  };
}

/** A section with files but no row in the table is work that its author expects to be done. */
function strayNotes(file: string, document: MarkdownDoc, sections: Iterable<PlanSection>): string[] {
  const taken = new Set<RootContent>([...sections].flatMap((section) => section.nodes));
  const outside = document.nodes.filter((node) => !taken.has(node));
  const { labels } = readLabels(linesOf(document, outside));
  return labelsNamed(labels, 'files').map(
    ({ head }) => `${file}:${head.line}: these files belong to no row of the table.`,
  );
}

function missingSection({ id, line }: TableEntry, text: string): GateFinding {
  const hint = text.includes('\u001b[') ? ', or remove the terminal colour codes that may hide it' : '';
  return fail('text', line, `has no section. Add a heading such as "## ${id}: what to do"${hint}.`);
}

export function readPlanDocument(file: string, original: string): SourceContent {
  const document = parseLabelled(file, original);
  const { table, entries, problems } = readTable(file, document);
  const byKey = new Map<string, TableEntry[]>();
  for (const entry of entries) byKey.set(entry.id.toLowerCase(), [...(byKey.get(entry.id.toLowerCase()) ?? []), entry]);
  const sections = findSections(document, [...byKey.keys()], table);

  const rows = [...byKey].flatMap(([key, [entry, twin]]): SourceRow[] => {
    if (!entry) return [];
    const { id, line, state } = entry;
    const section = sections.get(key);
    const { ids, external } = readWaitsOn(entry.waitsOn, (word) => byKey.get(word.toLowerCase())?.[0]?.id);
    const row: SourceRow = {
      ...blankRow({ id, file, line }),
      ...(section && readSection(document, section)),
      title: section?.title || entry.title || id,
      done: state === 'DONE' && !twin,
      running: state === 'running',
      withheld: (state === 'PARTIAL' || state === 'STOPPED') && !twin ? `it is ${state}` : null,
      blockers: ids.map((value) => ({ value, line })),
      external,
    };
    if (!section) row.findings.push(missingSection(entry, original));
    if (twin) row.findings.push(fail('id', twin.line, `is in the table twice, here and on line ${line}. Rename one.`));
    return [row];
  });

  const starts = new Set([...sections.values()].map((section) => section.heading));
  const top = document.nodes.find((node) => node.type === 'heading');
  const title = top?.depth === 1 && !starts.has(top) ? plain(headingText(document, top)) : '';
  const notes = strayNotes(file, document, sections.values());
  return { title: title || titleFromName(file), rows, problems, notes };
}
