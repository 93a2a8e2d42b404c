export { openProject, type Project } from '../adapters/project/project.js';
export { type PlanOptions, planWave, type WavePlan } from '../adapters/sources/plan-wave.js';
export type { Config } from '../domain/config.js';
export type { CoordinationRecord, Post, Ticket } from '../domain/coordination/records.js';
export { InputError, type Problem, UsageError, WaveError } from '../domain/errors.js';
export type { Control, Decision } from '../domain/signals.js';
export type { Quality } from '../domain/trace/quality.js';
export type { Spine } from '../domain/wave/spine.js';
export type { RowStatus, WaveStatus } from '../domain/wave/status.js';
export type { RowStory } from '../domain/wave/story.js';
export { type AtLogin, installAtLogin, removeAtLogin } from './at-login.js';
export { completionScript } from './cli/completion.js';
export { clean, closeWave, type Leftover } from './closing.js';
export {
  coordinationOf,
  findQuestion,
  listQuestions,
  postRecord,
  type Question,
  renderCoordination,
  respond,
  type WaveChoice,
} from './coordinating.js';
export { control, type Decided, decide, type Sent } from './deciding.js';
export { dispose } from './disposing.js';
export { diagnose } from './doctor/diagnose.js';
export type { Finding } from './doctor/finding.js';
export { fileFollowUp } from './follow-ups.js';
export { type InboxItem, inbox } from './inbox.js';
export { type LogOptions, type RowDiff, rowDiff, rowLogs, type Transcript } from './inspecting.js';
export { type Report, reportWave } from './page/report.js';
export { type Addition, type Prepared, type PrepareOptions, prepare } from './preparing.js';
export { type CampaignOptions, startCampaign } from './series/campaign.js';
export { type Handoff, handoff, type Rehydration, rehydrate, startNextWave } from './series/handoff.js';
export { dryRunLane, type LaunchOptions, launchLane } from './series/lane.js';
export { type LaneWave, laneStatus } from './series/lane-status.js';
export { pivotRoom, type RoomOptions, runRoom } from './series/room.js';
export { initRoom } from './series/room-files.js';
export { type StandingOrderOptions, startWatch } from './series/watch.js';
export { type Service, serveInForeground, startService } from './service.js';
export { createDemo } from './setup/demo.js';
export { type InitOptions, type InitResult, initProject } from './setup/init.js';
export { type InstalledSkill, installSkill } from './setup/skill.js';
export { changelog, type Release, type Upgrade, upgrade } from './setup/upgrade.js';
export { type ShownRow, showRow } from './showing.js';
export { type Added, type AddOptions, addRows, type Joining } from './start/add.js';
export { type DryRun, dryRun, type LaunchPreview } from './start/dry-run.js';
export type { DraftOptions } from './start/intent.js';
export { createWave, type Started, type StartOptions, type Statement, startWave } from './start/wave.js';
export { type Stopped, stopService } from './stopping.js';
export { type Taken, takeRow } from './taking.js';
export { listTickets, postTicket, renderTickets, type TicketChoice } from './tickets.js';
export { type Replay, replayTrace, type Trace, traceWave } from './tracing.js';
export {
  listWaves,
  type Status,
  type WatchOptions,
  waitForWave,
  watchWave,
  waveSpine,
  waveStatus,
} from './watching.js';
export { serveWebUi, type WebUiOptions } from './web-ui/server.js';
