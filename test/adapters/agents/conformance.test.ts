import { REAL_EXECUTORS } from '../../support/model.js';
import { conformance } from './conformance.js';

conformance(['claude', 'codex'], REAL_EXECUTORS);
