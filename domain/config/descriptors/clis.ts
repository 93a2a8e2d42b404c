import { ACP_DESCRIPTORS } from './acp.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import type { CliDescriptor } from './descriptor.js';
import { opencode } from './opencode.js';

/** `wave init` makes the first that is installed the default. */
const DESCRIPTORS = { claude, codex, opencode, ...ACP_DESCRIPTORS };
export type CliDescriptors = typeof DESCRIPTORS;

export type CliId = keyof CliDescriptors;
export const AGENT_CLIS: Record<CliId, CliDescriptor> = DESCRIPTORS;
export const CLIS = Object.keys(DESCRIPTORS) as [CliId, ...CliId[]];

export const isCli = (executor: string): executor is CliId => Object.hasOwn(DESCRIPTORS, executor);

export const descriptorOf = (executor: string): CliDescriptor | undefined =>
  isCli(executor) ? AGENT_CLIS[executor] : undefined;

/** The CLIs, and the two executors that need no model: the user's own program, and the placeholder. */
export const EXECUTOR_IDS = [...CLIS, 'custom', 'local'] as const;
export type ExecutorId = (typeof EXECUTOR_IDS)[number];

export const isBuiltIn = (name: string): name is ExecutorId => (EXECUTOR_IDS as readonly string[]).includes(name);

/** Whether the executor has a model and a conversation, as a CLI and an agent of `executors.acp` do. */
export const converses = (executor: string): boolean => executor !== 'custom' && executor !== 'local';

export const speaksAcp = (executor: string): boolean => !isBuiltIn(executor) || Boolean(descriptorOf(executor)?.acp);
