// These CLIs take seconds to start. CI has OpenCode in budget.test.ts and real-agents.test.ts, and its recorded faults.

import { REAL_EXECUTORS, SLOW_ACP_CLIS, slowExecutors } from '../../support/model.js';
import { conformance } from './conformance.js';

conformance(['opencode', ...SLOW_ACP_CLIS], { ...REAL_EXECUTORS, ...(await slowExecutors()) });
