import { claude } from './claude.js';
import { codex } from './codex.js';
import type { CliDescriptor } from './descriptor.js';
import { opencode } from './opencode.js';

/** `wave init` makes the first that is installed the default. */
const DESCRIPTORS = { claude, codex, opencode };
export type CliDescriptors = typeof DESCRIPTORS;

export type CliId = keyof CliDescriptors;
export const AGENT_CLIS: Record<CliId, CliDescriptor> = DESCRIPTORS;
export const CLIS = Object.keys(DESCRIPTORS) as [CliId, ...CliId[]];

export const isCli = (executor: string): executor is CliId => Object.hasOwn(DESCRIPTORS, executor);

/** The CLIs, and the two executors that need no model: the user's own program, and the placeholder. */
export const EXECUTOR_IDS = [...CLIS, 'custom', 'local'] as const;
export type ExecutorId = (typeof EXECUTOR_IDS)[number];

export const isExecutor = (name: string): name is ExecutorId => (EXECUTOR_IDS as readonly string[]).includes(name);
