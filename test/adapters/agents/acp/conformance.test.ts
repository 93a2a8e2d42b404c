import { ACP_CLIS, REAL_EXECUTORS } from '../../../support/model.js';
import { conformance } from '../conformance.js';

conformance(ACP_CLIS, REAL_EXECUTORS);
