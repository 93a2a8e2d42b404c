import type { ExecutorId } from '../../../domain/config/descriptors/clis.js';
import { claude } from './claude/cli.js';
import { codex } from './codex/cli.js';
import { custom } from './custom.js';
import type { Executor } from './executor.js';
import { local } from './local.js';
import { opencode } from './opencode/cli.js';

export const EXECUTORS: Record<ExecutorId, Executor> = { claude, codex, opencode, custom, local };
