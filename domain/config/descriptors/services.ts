import { bitbucket } from './bitbucket.js';
import { context7 } from './context7.js';
import type { ForgeTraits, ServiceDescriptor } from './descriptor.js';
import { gitea } from './gitea.js';
import { github } from './github.js';
import { linear } from './linear.js';

const DESCRIPTORS = { github, gitea, bitbucket, linear, context7 };
export type ServiceDescriptors = typeof DESCRIPTORS;

export type ServiceKind = keyof ServiceDescriptors;
type KindWith<Part extends string> = {
  [Kind in ServiceKind]: Part extends keyof ServiceDescriptors[Kind] ? Kind : never;
}[ServiceKind];
export type ForgeKind = KindWith<'forge'>;
export type TrackerKind = KindWith<'tracker'>;

export const SERVICES: Record<ServiceKind, ServiceDescriptor> = DESCRIPTORS;

const KINDS = Object.keys(SERVICES) as ServiceKind[];
export const FORGE_KINDS = KINDS.filter((kind) => SERVICES[kind].forge) as ForgeKind[];
export const TRACKER_KINDS = KINDS.filter((kind) => SERVICES[kind].tracker) as TrackerKind[];

export const isForge = (kind: string): kind is ForgeKind => (FORGE_KINDS as string[]).includes(kind);
export const isTracker = (kind: string): kind is TrackerKind => (TRACKER_KINDS as string[]).includes(kind);
export const forgeTraits = (kind: ForgeKind): ForgeTraits => DESCRIPTORS[kind].forge;
