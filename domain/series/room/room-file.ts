import { z } from 'zod';
import { InputError } from '../../base/errors.js';
import { parseJsonFile } from '../../config/json-file.js';
import { cycleThrough, mergeOrder } from '../../task/order.js';
import type { RoomRole } from './input.js';
import { ROLE_DESCRIPTIONS } from './starter.js';
import { OWN_ROWS } from './tasks.js';

const MOST_ROLES = 30;

const RoomFile = z.object({
  maxDecisions: z.int().positive().default(25),
  roles: z.record(
    z.string(),
    z.object({ description: z.string().max(8000).optional(), dependsOn: z.array(z.string()).default([]) }),
  ),
});

/** The roles of a `room.json`, layer by layer. */
export function readRoomFile(
  file: string,
  text: string,
): { layers: RoomRole[][]; maxDecisions: number; warnings: string[] } {
  const { value, warnings, lineOf } = parseJsonFile(file, text, RoomFile);
  const names = Object.keys(value.roles);
  const idOf = (typed: string): string | undefined => names.find((name) => name.toLowerCase() === typed.toLowerCase());
  const graph = new Map(
    names.map((id) => [id, (value.roles[id]?.dependsOn ?? []).map((typed) => idOf(typed) ?? typed)]),
  );
  const describe = (id: string): string =>
    value.roles[id]?.description?.trim() || (ROLE_DESCRIPTIONS[id.toUpperCase()] ?? '');

  const problems = names.flatMap((id) => {
    const cycle = cycleThrough(graph, id);
    const causes = [
      !/^[A-Za-z][\w-]{0,29}$/.test(id) && 'is no name for a role. Use up to 30 letters, digits, "-" and "_"',
      [...OWN_ROWS, 'OPERATOR', 'ROOM'].includes(id.toUpperCase()) && "is a name of the room's own. Choose another",
      idOf(id) !== id && `differs from ${idOf(id)} only in its letter case`,
      !describe(id) && 'needs a "description"',
      ...(graph.get(id) ?? []).map(
        (other) => !graph.has(other) && `depends on "${other}", which is no role of this room`,
      ),
      cycle?.every((other) => names.indexOf(other) >= names.indexOf(id)) &&
        `depends on itself: ${cycle.join(' → ')}. Remove one of these`,
    ];
    return causes.flatMap((cause) =>
      cause ? { file, line: lineOf(['roles', id]), cause: `the role "${id}" ${cause}.` } : [],
    );
  });
  if (names.length === 0 || names.length > MOST_ROLES)
    problems.push({ file, line: lineOf(['roles']), cause: `a room has between 1 and ${MOST_ROLES} roles.` });
  if (problems.length > 0) throw new InputError(problems);

  const layers: RoomRole[][] = [];
  for (const id of mergeOrder(graph)) {
    const depth = layers.findLastIndex((layer) => layer.some((role) => graph.get(id)?.includes(role.id))) + 1;
    layers[depth] = [...(layers[depth] ?? []), { id, description: describe(id) }];
  }
  return { layers, maxDecisions: value.maxDecisions, warnings };
}
