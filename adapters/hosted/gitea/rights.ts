// Who may push to a repository on Gitea. No one request tells. `/assignees` also lists the teams that only read, and
// `/collaborators/NAME/permission` answers only an administrator, and says "none" of a team with rights by section.

import { remembered } from '../../system/remembered.js';
import type { RepositoryCalls } from '../forge/github-style.js';
import { nullOn } from '../http/refusal.js';

export interface GiteaUser {
  login: string;
}

/** One repository, as `Gitea` reaches it. */
interface Requests extends RepositoryCalls {
  pagesOf<T>(path: string): Promise<T[]>;
  roleOf(login: string): Promise<{ permission: string } | null>;
}

interface Team {
  id: number;
  permission: string;
  units_map: Record<string, string> | null;
}

export interface Rights {
  /** False also where Gitea does not tell. */
  canWrite(login: string): Promise<boolean>;
  /** A team that may not push can edit anyone's issues and comments, and the API keeps no record of who did. */
  outsidersCanEdit: boolean;
  /** What to do, if some people's rights may be hidden from this token. */
  doubt?: string;
}

const DOUBT =
  'Gitea does not show GITEA_TOKEN who is in each team, so only those count whose right to push it can read. Use the token of an owner of the organization, with the scope read:organization.';

const writes = (level = ''): boolean => /^(write|admin|owner)$/.test(level);
const mayWrite = ({ permission, units_map: units }: Team, unit: string): boolean =>
  /^(admin|owner)$/.test(permission) || writes(units?.[`repo.${unit}`]);

export async function readRights(gitea: Requests): Promise<Rights> {
  const [assignable, teams] = await Promise.all([
    gitea.call<GiteaUser[]>('GET', '/assignees').then((users) => new Set(users.map(({ login }) => login))),
    // 405 says that a person owns the repository, which then has no teams.
    gitea.call<Team[] | null>('GET', '/teams').catch(nullOn(405)),
  ]);
  const readers = (teams ?? []).filter((team) => !mayWrite(team, 'code'));
  // Whoever can be assigned either may push or is in one of those teams.
  if (readers.length === 0) return { canWrite: async (login) => assignable.has(login), outsidersCanEdit: false };

  const membersOf = async ({ id }: Team): Promise<string[] | null> =>
    (await gitea.pagesOf<GiteaUser>(`/teams/${id}/members`).catch(nullOn(403, 404)))?.map(({ login }) => login) ?? null;
  const [pushing, reading] = await Promise.all([
    Promise.all((teams ?? []).filter((team) => mayWrite(team, 'code')).map(membersOf)),
    Promise.all(readers.map(membersOf)),
  ]);
  const roleOf = remembered((login: string) => gitea.roleOf(login));
  return {
    async canWrite(login) {
      if (!assignable.has(login)) return false;
      if (pushing.some((members) => members?.includes(login))) return true;
      if (reading.every((members) => members && !members.includes(login))) return true;
      return writes((await roleOf(login))?.permission);
    },
    outsidersCanEdit: readers.some((team) => mayWrite(team, 'issues') || mayWrite(team, 'pulls')),
    ...([...pushing, ...reading].includes(null) && { doubt: DOUBT }),
  };
}
