import { SLOW_ACP_CLIS, slowExecutors } from '../../../support/model.js';
import { conformance } from '../conformance.js';

conformance(SLOW_ACP_CLIS, await slowExecutors());
