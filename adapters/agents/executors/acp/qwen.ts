import { join } from 'node:path';
import { withKeys } from '../../../../domain/base/json.js';
import { words } from '../../../../domain/base/text.js';
import { overlaid } from '../../../../domain/config/overlay.js';
import { option, options } from '../executor.js';
import {
  captured,
  dotenvOf,
  linksInto,
  PROVIDER_HOSTS,
  readSettings,
  variablesLike,
  variablesNamed,
} from '../sandbox-home.js';
import type { AcpAgent } from './agent.js';

type Settings = {
  security?: { auth?: { selectedType?: string } };
  modelProviders?: Record<string, unknown>;
  env?: NodeJS.ProcessEnv;
};

const SETTINGS = words('$version model context/fileName security/auth tools/exclude permissions/deny');

/** Its usual ten tries wait out a rate limit in silence for longer than `budget.stallMinutes`. */
const TRIES = { generationConfig: { maxRetries: 1 } };

const DEFAULTS = {
  model: TRIES,
  // The sandbox would block the statistics, and report that of every run.
  privacy: { usageStatisticsEnabled: false },
  // A row's tests can leave a .env that replaces the Reviewer's system prompt or model.
  advanced: {
    excludedEnvVars: words('QWEN_SYSTEM_MD QWEN_SYSTEM_IDENTITY_MD QWEN_MODEL OPENAI_MODEL OPENAI_BASE_URL DEBUG'),
  },
  // After each turn, these would pay the model for memories and suggestions, and report none of it.
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  ui: { enableFollowupSuggestions: false },
};

export const qwen: AcpAgent = {
  start({ model, extraDirs, dir }) {
    const defaults = join(dir, 'qwen.json');
    return {
      args: [
        // In its usual mode, it pays the model to judge each command.
        ...words('--acp --approval-mode default --exclude-tools ask_user_question,enter_plan_mode,exit_plan_mode'),
        ...option('--model', model),
        ...options('--include-directories', extraDirs),
      ],
      env: { QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults, QWEN_CODE_NO_RELAUNCH: 'true' },
      files: { [defaults]: DEFAULTS },
    };
  },
  namesModel: true,

  home({ env, own, userHome }) {
    const settings: Settings = readSettings(join(own, 'settings.json'));
    const { selectedType = 'openai' } = settings.security?.auth ?? {};
    // A provider's model takes nothing from the defaults.
    const listed = settings.modelProviders?.[selectedType];
    const models = Array.isArray(listed) ? listed.map((model) => overlaid<object>(TRIES, model)) : listed;
    const text = JSON.stringify({ ...withKeys(settings, SETTINGS), modelProviders: { [selectedType]: models } });
    const all = { ...settings.env, ...dotenvOf(join(own, '.env'), join(userHome, '.env')), ...env };
    const stem = selectedType.toUpperCase().replace(/\W/g, '_');
    return {
      env: {
        ...variablesLike(all, new RegExp(`^(${stem}|DASHSCOPE|QWEN)_(API_KEY|BASE_URL|MODEL)$`)),
        ...variablesNamed(all, captured(text, /(?:"envKey":"|\$\{?)(\w+)/g)),
      },
      files: { 'settings.json': text },
      links: linksInto(own, 'QWEN.md AGENTS.md agents skills'),
      read: [],
      hosts: [
        'dashscope.aliyuncs.com',
        'dashscope-intl.aliyuncs.com',
        ...(PROVIDER_HOSTS[selectedType === 'gemini' ? 'google' : selectedType] ?? []),
      ],
    };
  },
};
