import { giteaRepository } from '../../support/hosted/gitea.js';
import { startGitHub } from '../../support/hosted/github.js';

export const FORGES = { github: startGitHub, gitea: giteaRepository };
