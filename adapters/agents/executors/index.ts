import type { ExecutorId } from '../../../domain/config/descriptors/clis.js';
import type { Executor } from '../executor.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { custom } from './custom.js';
import { local } from './local.js';
import { opencode } from './opencode.js';

export const EXECUTORS: Record<ExecutorId, Executor> = { claude, codex, opencode, custom, local };
