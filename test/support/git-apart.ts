import { startGitApart } from '../../adapters/git/git.js';

// As in the Temporal worker: for a process of this size, starting git costs more than git's own work.
startGitApart();
