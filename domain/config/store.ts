import { z } from 'zod';
import { ApiUrl, RepoName } from './delivery.js';
import { SCHEMA_KIT, type SchemaKit } from './descriptors/schema-kit.js';
import { SERVICES, type ServiceDescriptors, TRACKER_KINDS, type TrackerKind } from './descriptors/services.js';

const text = z.string().min(1);

type KeysOf<Traits> = Traits extends { settings(kit: SchemaKit): infer Shape } ? Shape : never;
type AllOf<Union> = (Union extends unknown ? (part: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

const trackersKeys: AllOf<KeysOf<ServiceDescriptors[TrackerKind]['tracker']>> = Object.assign(
  {},
  ...TRACKER_KINDS.map((kind) => SERVICES[kind].tracker?.settings?.(SCHEMA_KIT)),
);

export const StoreConfig = z.object({
  kind: z
    .enum(['markdown', ...TRACKER_KINDS])
    .default('markdown')
    .describe('Where issues are kept'),
  slug: text.optional().describe('The folder under .scratch/ that holds the issues, where there are several'),
  eligibility: z
    .union([text.transform((status) => [status]), z.array(text)])
    .default(['ready-for-agent'])
    .describe('An issue with one of these statuses or labels may be drawn into a wave'),
  apiUrl: ApiUrl.optional().describe("The tracker's API, where it is not the one that the host or origin implies"),
  repo: RepoName.optional().describe(
    "The repository that holds the issues, such as owner/name. The default is the host's",
  ),
  ...trackersKeys,
});
export type StoreConfig = z.infer<typeof StoreConfig>;
