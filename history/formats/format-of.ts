import type { Build } from '../../domain/base/build.js';
import { JOURNAL_VERSION } from '../../domain/base/journal.js';

const RELEASED: Record<string, number> = { '0.1.0': 1, '0.2.0': 2 };

/** The format of a run's history: of its input and entries, and of the past that it was carried over with. */
export const formatOf = ({ version }: Build): number => RELEASED[version] ?? JOURNAL_VERSION;
