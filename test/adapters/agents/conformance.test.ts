import { CLIS, REAL_EXECUTORS } from '../../support/model.js';
import { conformance } from './conformance.js';

conformance(CLIS, REAL_EXECUTORS);
