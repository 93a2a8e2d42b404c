import type { Settings } from '../../task/settings.js';
import type { SeriesIdentity, SeriesState } from '../state.js';
import type { StandingOrder } from './state.js';

export interface WatchInput {
  identity: SeriesIdentity;
  order: StandingOrder;
  settings: Pick<Settings, 'config' | 'flags'>;
  state: SeriesState;
}
