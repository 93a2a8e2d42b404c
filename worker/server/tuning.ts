import { ATTRIBUTE_FLAGS } from './namespace.js';

const SETTINGS = [
  // At the default of 20, each step from one workflow or activity to the next waits 50 ms, twice.
  'history.transferProcessorMaxPollRPS=1000',
  // The dev server otherwise reads the attributes from its database for every request. The flags make them
  // before its cache is first filled.
  'system.forceSearchAttributesCacheRefreshOnRead=false',
];

/** The flags of `temporal server start-dev` that make it quick for Wave. */
export const TUNING_FLAGS = [...ATTRIBUTE_FLAGS, ...SETTINGS.map((setting) => `--dynamic-config-value=${setting}`)];
