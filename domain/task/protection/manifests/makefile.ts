import { RULE } from '../../commands/makefile.js';
import { linesWithout, type ManifestReader } from './settings.js';

const ASSIGNMENT = /^([\w-]+) *[:?+]*=.*/gm;
/** Variables that take effect though no rule names them. Make also exports any variable that the environment has. */
const ACTS_ALONE = /^(SHELL|MAKE\w*|GNUMAKEFLAGS|\w*PATH|\w*FLAGS|\w*OPT(ION)?S|CC|CXX|CI|HOME)$/;

/** A Makefile or justfile, less the rules that no check runs and the variables that only those use. */
export const makefile: ManifestReader = ({ text, targets }) => {
  const rest = text
    .replaceAll('\\\n', ' ')
    .replace(/^#.*/gm, '')
    .replace(RULE, (rule, head: string, _needs, _inline, lines: string) => {
      const names = head.trim().split(/\s+/);
      const isRun =
        names.some((name) => targets.has(name)) || /[%$=]|^(\.(?!PHONY)[A-Z]|(export|set|override|alias) )/.test(head);
      // A condition after a rule's last command belongs to what follows.
      return isRun ? rule : (lines.match(/^(if|else|endif).*/gm) ?? []).join('\n');
    });
  const used = new Set(rest.replace(ASSIGNMENT, '').match(/[\w-]+/g));
  const assignments = [...rest.matchAll(ASSIGNMENT)];
  const exportsAll = /^(export\s*$|\.EXPORT_ALL_VARIABLES|set export)/m.test(rest);
  for (const [, name = ''] of assignments) if (exportsAll || ACTS_ALONE.test(name)) used.add(name);
  for (const word of used)
    for (const [line, name] of assignments)
      if (name === word) for (const inner of line.match(/[\w-]+/g) ?? []) used.add(inner);
  return { fixed: linesWithout(rest.replace(ASSIGNMENT, (line, name: string) => (used.has(name) ? line : ''))) };
};
