import type { ServiceDescriptor } from './descriptor.js';

/** Library documentation for the agents of a wave file. */
export const context7 = { title: 'Context7', secrets: ['CONTEXT7_API_KEY'] } satisfies ServiceDescriptor;
