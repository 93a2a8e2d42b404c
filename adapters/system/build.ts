import { createRequire } from 'node:module';
import { type Build, projectQueue } from '../../domain/base/build.js';
/** The build writes it, with a hash of the workflows and of all that they call. */
export const thisBuild = (): Build => createRequire(import.meta.url)('#build');

export const ownQueue = (project: string): string => projectQueue(project, thisBuild());
