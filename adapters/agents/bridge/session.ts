// Opens the conversation: the handshake, a new or an earlier session, and the choice of model.

import {
  type AgentCapabilities,
  type ClientContext,
  type LoadSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import { clip, listed } from '../../../domain/base/text.js';
import { GOOSE_CAPABILITY } from './accounts.js';
import type { BridgeJob } from './contract.js';
import { faultOfError } from './faults.js';

/** The conversation could not be opened, and the agent's own error, if it gave one, is not the run's. */
export class NotOpened extends Error {}

/** `models` is an older draft, which many agents still send in place of an option. */
type Session = LoadSessionResponse & {
  sessionId: string;
  models?: { currentModelId?: string; availableModels?: { modelId: string }[] };
};

async function begin(agent: ClientContext, job: BridgeJob, can: AgentCapabilities): Promise<Session> {
  const { cwd, extraDirs, conversation: sessionId } = job;
  const more = can.sessionCapabilities?.additionalDirectories && { additionalDirectories: extraDirs };
  const place = { cwd, mcpServers: [], ...more };
  if (!sessionId) return agent.request('session/new', place);
  const afresh = (cause: string): NotOpened =>
    new NotOpened(`The agent cannot continue its conversation, so it starts afresh: ${cause}`);
  if (!can.sessionCapabilities?.resume && !can.loadSession) throw afresh('it offers no way to.');
  const resuming = can.sessionCapabilities?.resume
    ? agent.request('session/resume', { ...place, sessionId })
    : agent.request('session/load', { ...place, sessionId });
  const resumed = await resuming.catch((error) => Promise.reject(afresh(faultOfError(error).message)));
  return { ...resumed, sessionId };
}

/** Returns the model that will answer, if the agent says. */
async function chooseModel(agent: ClientContext, session: Session, wanted: string | null): Promise<string | undefined> {
  const { sessionId, configOptions, models } = session;
  const option = configOptions?.find(({ category }) => category === 'model');
  const current = option?.type === 'select' ? option.currentValue : models?.currentModelId;
  if (!wanted || wanted === current) return current;
  const choosing = option
    ? agent.request('session/set_config_option', { sessionId, configId: option.id, value: wanted })
    : agent.request('session/set_model', { sessionId, modelId: wanted });
  await choosing.catch((error) => {
    if (!(error instanceof RequestError)) throw error;
    const groups = option?.type === 'select' ? option.options : [];
    const offered = [
      ...groups.flatMap((entry) => ('options' in entry ? entry.options : entry)).map(({ value }) => value),
      ...((!option && models?.availableModels) || []).map(({ modelId }) => modelId),
    ];
    const instead = offered.length > 0 ? `It offers ${clip(listed(offered), 500)}` : 'Name the model in its command';
    throw new NotOpened(`The agent does not take the model "${wanted}". ${instead}, or use "default".`);
  });
  return wanted;
}

export async function openSession(agent: ClientContext, job: BridgeJob): Promise<{ id: string; model?: string }> {
  // With `fs` or `terminal`, Wave would act for the agent. `authenticate` is never called, since it may open a browser.
  const { protocolVersion, agentCapabilities } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: { _meta: GOOSE_CAPABILITY },
  });
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new NotOpened(`The agent speaks version ${protocolVersion} of the protocol, and Wave ${PROTOCOL_VERSION}.`);
  const session = await begin(agent, job, agentCapabilities ?? {});
  if (typeof session?.sessionId !== 'string') throw new NotOpened('The agent opened a session without an id.');
  return { id: session.sessionId, model: await chooseModel(agent, session, job.model) };
}
