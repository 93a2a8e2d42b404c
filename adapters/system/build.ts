import { createRequire } from 'node:module';
import { type Build, projectQueue } from '../../domain/base/build.js';
/** Wave's version, and a hash of the workflows and of all that they call, as the build wrote them. */
export const thisBuild = (): Build => createRequire(import.meta.url)('#build');

export const ownQueue = (project: string): string => projectQueue(project, thisBuild());
