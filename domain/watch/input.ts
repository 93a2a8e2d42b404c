import type { SeriesIdentity, SeriesState } from '../series/state.js';
import type { Settings } from '../signals.js';
import type { StandingOrder } from './state.js';

export interface WatchInput {
  identity: SeriesIdentity;
  order: StandingOrder;
  settings: Pick<Settings, 'config' | 'flags'>;
  state: SeriesState;
}
