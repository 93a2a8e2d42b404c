import type { Mark } from './contents.js';

/** Something that was seen from outside Wave. `is` is a person's action, or what an agent, a check or git showed. */
export interface Happening {
  is: string;
  at: number;
  row?: string;
  marks?: Mark[];
  [detail: string]: unknown;
}

export type Chronicle = ReturnType<typeof createChronicle>;

/** All that happened in one run, in order. The rules read nothing else but the last state of things. */
export function createChronicle() {
  const happenings: Happening[] = [];
  return {
    happenings,
    now: () => happenings.length,
    note(happening: Omit<Happening, 'at'>) {
      happenings.push({ ...happening, at: happenings.length } as Happening);
      return happenings.at(-1) as Happening;
    },
    all: (kinds: string | string[], row?: string) =>
      happenings.filter((one) => [kinds].flat().includes(one.is) && (!row || one.row === row)),
  };
}
