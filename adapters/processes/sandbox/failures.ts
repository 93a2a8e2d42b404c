import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { type Denial, explainDenials } from '../../../domain/config/sandbox/denials.js';
import type { Policy } from './policy.js';

export const blockedBy = (policy: Policy, refused: string[], output: string): Denial[] =>
  explainDenials(policy, refused, output, { home: homedir(), exists: existsSync });

export const cannotStart = (cause: string): string =>
  `the sandbox cannot start, so nothing ran. \`wave doctor\` says more: ${cause}`;
