// A module of its own, to be loaded on demand: a bundle cannot `import()` a CommonJS package's names.
export { historyFromJSON, historyToJSON } from '@temporalio/common/proto-utils';
