export { openProject, type Project } from '../adapters/project/project.js';
export { type PlanOptions, planWave, type WavePlan } from '../adapters/sources/plan-wave.js';
export { InputError, type Problem, UsageError, WaveError } from '../domain/base/errors.js';
export type { Config } from '../domain/config/config.js';
export type { Decision } from '../domain/row/signals.js';
export type { RowStatus, WaveStatus } from '../domain/views/status.js';
export type { RowStory } from '../domain/views/story.js';
export type { Quality } from '../domain/views/trace/quality.js';
export type { CoordinationRecord, Post, Ticket } from '../domain/wave/coordination/records.js';
export type { Control } from '../domain/wave/signals.js';
export type { Spine } from '../domain/wave/spine.js';
export { clean, closeWave, type Leftover } from './act/close.js';
export { control } from './act/control.js';
export {
  coordinationOf,
  findQuestion,
  listQuestions,
  type PostedQuestion as Question,
  postRecord,
  renderCoordination,
  respond,
  type WaveChoice,
} from './act/coordinate.js';
export { type Decided, decide } from './act/decide.js';
export { dispose } from './act/dispose.js';
export { fileFollowUp } from './act/follow-ups.js';
export type { Sent } from './act/signal.js';
export { type Taken, takeRow } from './act/take.js';
export { listTickets, postTicket, renderTickets, type TicketChoice } from './act/tickets.js';
export { reportWave, type WaveReport } from './page/report.js';
export { type InboxItem, inbox } from './read/inbox.js';
export { type LaneWave, laneStatus } from './read/lane-status.js';
export { type LogOptions, type RowDiff, rowDiff, rowLogs, type Transcript } from './read/logs.js';
export { type ShownRow, showRow } from './read/row.js';
export {
  listWaves,
  type Status,
  type WatchOptions,
  waitForWave,
  watchWave,
  waveSpine,
  waveStatus,
} from './read/status.js';
export { type Replay, replayTrace, type Trace, traceWave } from './read/trace.js';
export { type AtLogin, installAtLogin, removeAtLogin } from './session/at-login.js';
export { type Service, serveInForeground, startService } from './session/service.js';
export { type Stopped, stopService } from './session/stopping.js';
export { createDemo } from './setup/demo.js';
export { diagnose } from './setup/doctor/diagnose.js';
export type { DoctorFinding } from './setup/doctor/finding.js';
export { type InitOptions, type InitResult, initProject } from './setup/init.js';
export { type InstalledSkill, installSkill } from './setup/skill.js';
export { changelog, type Release, type Upgrade, upgrade } from './setup/upgrade.js';
export { type Added, type AddOptions, addRows, type Joining } from './start/add.js';
export { type DryRun, dryRun, type LaunchPreview } from './start/dry-run.js';
export type { DraftOptions } from './start/intent.js';
export { type Prepared, type PreparedText as Addition, type PrepareOptions, prepare } from './start/prepare.js';
export { type CampaignOptions, startCampaign } from './start/series/campaign.js';
export { type Handoff, handoff, type Rehydration, rehydrate, startNextWave } from './start/series/handoff.js';
export { dryRunLane, type LaunchOptions, launchLane } from './start/series/lane.js';
export { pivotRoom, type RoomOptions, runRoom } from './start/series/room.js';
export { initRoom } from './start/series/room-files.js';
export { type StandingOrderOptions, startWatch } from './start/series/watch.js';
export type { StartOptions, Statement } from './start/statement.js';
export { createWave, type Started, startWave } from './start/wave.js';
export { serveWebUi, type WebUiOptions } from './web-ui/server.js';
