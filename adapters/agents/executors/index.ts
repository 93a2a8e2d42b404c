import { type ExecutorId, isBuiltIn } from '../../../domain/config/descriptors/clis.js';
import { copilot } from './acp/copilot.js';
import { cursor } from './acp/cursor.js';
import { builtInAcp } from './acp/executor.js';
import { gemini } from './acp/gemini.js';
import { goose } from './acp/goose.js';
import { kiro } from './acp/kiro.js';
import { ownAcp } from './acp/own.js';
import { qwen } from './acp/qwen.js';
import { claude } from './claude/cli.js';
import { codex } from './codex/cli.js';
import { custom } from './custom.js';
import type { Executor } from './executor.js';
import { local } from './local.js';
import { opencode } from './opencode/cli.js';

const BUILT_IN: Record<ExecutorId, Executor> = {
  claude,
  codex,
  opencode,
  gemini: builtInAcp('gemini', gemini),
  qwen: builtInAcp('qwen', qwen),
  cursor: builtInAcp('cursor', cursor),
  kiro: builtInAcp('kiro', kiro),
  copilot: builtInAcp('copilot', copilot),
  goose: builtInAcp('goose', goose),
  custom,
  local,
};

/** Any other name is that of an agent in `executors.acp`. */
export const executorNamed = (name: string): Executor => (isBuiltIn(name) ? BUILT_IN[name] : ownAcp(name));
