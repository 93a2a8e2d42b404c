// The owner's service on a real server. The test plays the Temporal worker, so that it can stage each forgery.

import { randomUUID } from 'node:crypto';
import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { CANCELLED } from '../../domain/wave/carry.js';
import {
  callsOf,
  entriesOf,
  fetchEvents,
  healthOf,
  inputOf,
  signalsIn,
  wasInterrupted,
} from '../../history/events/events.js';
import { HistoryTail } from '../../history/events/tail.js';
import { makeCipher, readKeys } from '../../worker/sealing/key.js';
import { SealLedger } from '../../worker/sealing/ledger.js';
import { api } from '../../worker/sealing/proto.js';
import { vetEvents, vetStart } from '../../worker/sealing/vetting.js';
import { connect, embeddedTarget } from '../../worker/server/target.js';
import { sharedServer, temporalClient, until } from '../support/sandbox.js';
import { makeScratch } from '../support/scratch.js';
import { plain, textsIn } from '../support/stranger.js';

const TEXT = 'Confidential';
const namespace = 'default';
const { CommandType } = api.enums.v1;

let home: string;
let owner: Client;
let stranger: Client;

beforeAll(async () => {
  home = makeScratch(inject('scratch'));
  await makeCipher(home);
  owner = await connect(embeddedTarget((await sharedServer()).address, home));
  stranger = await temporalClient();
});
afterAll(() => owner.connection.close());

const journal = (entry: object) => ({
  commandType: CommandType.COMMAND_TYPE_MODIFY_WORKFLOW_PROPERTIES,
  modifyWorkflowPropertiesCommandAttributes: { upsertedMemo: { fields: { entry: plain(entry).payloads[0] } } },
});

/** A workflow of the owner's, on a task queue of its own. */
async function started(workflowId = `sealing/${randomUUID()}`) {
  const taskQueue = { name: randomUUID() };
  const words = { args: [TEXT], memo: { note: TEXT }, staticSummary: TEXT, staticDetails: TEXT };
  await owner.workflow.start('wave', { workflowId, taskQueue: taskQueue.name, ...words });
  const [workflowExecution, poll] = [{ workflowId }, { namespace, taskQueue }];
  const takeTask = (by: Client) =>
    by.withDeadline(Date.now() + 60_000, () => by.workflowService.pollWorkflowTaskQueue(poll));
  return {
    workflowId,
    request: { namespace, workflowExecution },
    takeTask,
    takeActivity: (by: Client) =>
      by.withDeadline(Date.now() + 60_000, () => by.workflowService.pollActivityTaskQueue(poll)),
    async answerTask(by: Client, commands: object[], identity?: string) {
      const { taskToken } = await takeTask(by);
      await by.workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, commands, identity });
    },
    call: (activityId: string, input: object = plain(TEXT)) => ({
      commandType: CommandType.COMMAND_TYPE_SCHEDULE_ACTIVITY_TASK,
      scheduleActivityTaskCommandAttributes: {
        activityId,
        activityType: { name: 'merge' },
        taskQueue,
        input,
        startToCloseTimeout: { seconds: 600 },
      },
    }),
    signal: (by: Client, signalName: string, input?: object) =>
      by.workflowService.signalWorkflowExecution({ namespace, workflowExecution, signalName, input }),
    startAgain: (by: Client, input: object) =>
      by.workflowService.startWorkflowExecution({
        ...poll,
        workflowId,
        workflowType: { name: 'wave' },
        input,
        requestId: randomUUID(),
        workflowIdConflictPolicy: api.enums.v1.WorkflowIdConflictPolicy.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING,
      }),
    events: () => fetchEvents(owner, workflowId),
    /** The attributes of the last such event, as anyone can read them. */
    stored: async (kind: string) =>
      (await fetchEvents(stranger, workflowId)).findLast((event) => event[`${kind}EventAttributes`])[
        `${kind}EventAttributes`
      ],
    isTerminated: async () =>
      Boolean((await fetchEvents(stranger, workflowId)).at(-1).workflowExecutionTerminatedEventAttributes),
  };
}

test.concurrent('inputs, memos, summaries, heartbeats, failures and results are kept from view', async () => {
  const run = await started();
  await run.answerTask(owner, [journal({ type: TEXT }), run.call('1'), run.call('2')]);
  const [first, second] = [await run.takeActivity(owner), await run.takeActivity(owner)];
  const failure = {
    message: TEXT,
    stackTrace: TEXT,
    cause: { message: TEXT },
    applicationFailureInfo: { details: plain(TEXT) },
  };
  const service = owner.workflowService;
  await service.recordActivityTaskHeartbeat({ namespace, taskToken: first.taskToken, details: plain(TEXT) });
  await service.respondActivityTaskFailed({ namespace, taskToken: first.taskToken, failure });
  await service.respondActivityTaskCompleted({ namespace, taskToken: second.taskToken, result: plain(TEXT) });
  await run.signal(owner, 'decide', plain(TEXT));
  await service.respondWorkflowTaskFailed({ namespace, taskToken: (await run.takeTask(owner)).taskToken, failure });

  const seenBy = async (by: Client) => [
    await fetchEvents(by, run.workflowId),
    await by.workflowService.describeWorkflowExecution({ namespace, execution: { workflowId: run.workflowId } }),
  ];
  expect(textsIn(await seenBy(stranger))).not.toContain(TEXT);
  expect(textsIn(await seenBy(owner))).not.toContain('wave-sealed');
  const events = await run.events();
  expect([inputOf(events), entriesOf(events), healthOf(events).failingTask]).toEqual([TEXT, [{ type: TEXT }], TEXT]);
  expect(callsOf(events, 'merge')).toContainEqual({ input: TEXT, ended: true, result: TEXT });
});

describe.concurrent('a signal', () => {
  test("counts only if it is the owner's, with or without arguments", async () => {
    const run = await started();
    for (const by of [stranger, owner]) {
      await run.signal(by, 'decide', plain(by === owner));
      await run.signal(by, 'unlock');
    }
    const signals = [
      { name: 'decide', payload: true },
      { name: 'unlock', payload: undefined },
    ];
    expect(signalsIn(await run.events())).toEqual(signals);
    expect(signalsIn((await run.takeTask(owner)).history.events)).toEqual(signals);
  });

  test('counts once: not again, under another name, for another workflow, or in a later run', async () => {
    const [run, other] = [await started(), await started()];
    await run.signal(owner, 'decide', plain('approve'));
    const { input } = await run.stored('workflowExecutionSignaled');
    await other.signal(stranger, 'decide', input);
    for (const name of ['control', 'decide']) await run.signal(stranger, name, input);
    expect([signalsIn(await other.events()), signalsIn(await run.events()).length]).toEqual([[], 1]);

    await run.startAgain(owner, plain('next'));
    await run.signal(stranger, 'decide', input);
    expect([inputOf(await run.events()), signalsIn(await run.events())]).toEqual(['next', []]);
  });

  test('is void if a byte of it is changed, or if it holds some other sealed payload', async () => {
    const run = await started();
    const { input } = await run.stored('workflowExecutionStarted');
    await run.signal(stranger, 'decide', input);
    const [{ metadata, data }] = input.payloads;
    const place = Buffer.from(JSON.stringify(['signal', run.workflowId, 'decide']));
    for (const forged of [data, data.subarray(0, 5)])
      await run.signal(stranger, 'decide', { payloads: [{ metadata: { ...metadata, place }, data: forged }] });
    expect(signalsIn(await run.events())).toEqual([]);
  });
});

test.concurrent.for([
  ['the owner', [{ name: CANCELLED, payload: null }], true],
  ['a stranger', [], false],
])('a cancellation and a termination by %s', async ([who, signals, isFinal]) => {
  const run = await started();
  const handle = (who === 'the owner' ? owner : stranger).workflow.getHandle(run.workflowId);
  await handle.cancel();
  await handle.terminate('by parent close policy');
  const events = await run.events();
  expect([signalsIn(events), healthOf(events).terminated, wasInterrupted(events)]).toEqual([
    signals,
    isFinal,
    !isFinal,
  ]);
});

describe.concurrent("a run that a stranger starts under the owner's id", () => {
  test("with its stored input is never worked on, and the owner's run is still the one that is read", async () => {
    const run = await started();
    await run.answerTask(owner, [journal({ type: 'parked' })]);
    await run.startAgain(stranger, (await run.stored('workflowExecutionStarted')).input);
    expect(await run.takeTask(owner)).toEqual({});
    expect(await run.isTerminated()).toBe(true);
    expect([entriesOf(await run.events()), wasInterrupted(await run.events())]).toEqual([[{ type: 'parked' }], true]);
  });

  test('by a reset undoes no decision', async () => {
    const run = await started();
    await run.answerTask(owner, []);
    await run.signal(owner, 'decide', plain('park'));
    await run.answerTask(owner, [journal({ type: 'parked' })]);
    await stranger.workflowService.resetWorkflowExecution({
      ...run.request,
      workflowTaskFinishEventId: 4,
      requestId: randomUUID(),
    });
    expect([entriesOf(await run.events()), await run.isTerminated()]).toEqual([[{ type: 'parked' }], true]);
    await expect(owner.workflowService.resetWorkflowExecution(run.request)).rejects.toThrow('does not do this');
  });

  test('before the owner does is not listed, and does not take the id', async () => {
    const workflowId = `sealing/${randomUUID()}`;
    await stranger.workflow.start('wave', { workflowId, taskQueue: randomUUID() });
    const listedBy = async (by: Client) =>
      (await by.workflowService.listWorkflowExecutions({ namespace, query: `WorkflowId = '${workflowId}'` }))
        .executions;
    await until(async () => (await listedBy(stranger)).length);
    expect([await listedBy(owner), await fetchEvents(owner, workflowId)]).toEqual([[], null]);
    await expect(owner.workflow.getHandle(workflowId).signal('decide')).rejects.toThrow(WorkflowNotFoundError);
    await owner.workflow.start('wave', {
      workflowId,
      taskQueue: 'none',
      args: [1],
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
    });
    expect(inputOf(await fetchEvents(owner, workflowId))).toBe(1);
  });
});

test.concurrent("a child, a signal between workflows and a run that continues as new are the owner's", async () => {
  const [run, other] = [await started(), await started()];
  const next = { workflowType: { name: 'row' }, taskQueue: { name: 'none' }, input: plain('next') };
  const childId = `${run.workflowId}/child`;
  await run.answerTask(owner, [
    {
      commandType: CommandType.COMMAND_TYPE_START_CHILD_WORKFLOW_EXECUTION,
      startChildWorkflowExecutionCommandAttributes: { ...next, workflowId: childId },
    },
    {
      commandType: CommandType.COMMAND_TYPE_SIGNAL_EXTERNAL_WORKFLOW_EXECUTION,
      signalExternalWorkflowExecutionCommandAttributes: {
        execution: { workflowId: other.workflowId },
        signalName: 'orders',
        input: plain('go'),
      },
    },
  ]);
  expect(inputOf(await until(() => fetchEvents(owner, childId)))).toBe('next');
  await until(async () => signalsIn(await other.events()).length);
  await other.answerTask(owner, [
    {
      commandType: CommandType.COMMAND_TYPE_CONTINUE_AS_NEW_WORKFLOW_EXECUTION,
      continueAsNewWorkflowExecutionCommandAttributes: next,
    },
  ]);
  expect(inputOf(await other.events())).toBe('next');
});

describe.concurrent('a workflow task that a stranger answers', () => {
  test("writes no journal, even with a stored signature and entry, and the owner's later word is kept", async () => {
    const run = await started();
    await run.answerTask(owner, [journal({ type: 'approved' })]);
    const tail = new HistoryTail(owner, { workflowId: run.workflowId });
    await until(() => entriesOf(tail.events).length);
    const again = {
      ...journal({}),
      modifyWorkflowPropertiesCommandAttributes: await run.stored('workflowPropertiesModified'),
    };
    await run.signal(stranger, 'wake');
    const { taskToken } = await run.takeTask(stranger);
    await run.signal(owner, 'decide', plain('park'));
    const { identity } = await run.stored('workflowTaskCompleted');
    await stranger.workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, identity, commands: [again] });

    await until(() => !tail.live);
    for (const events of [tail.events, await run.events()]) {
      expect([entriesOf(events).length, signalsIn(events), wasInterrupted(events)]).toEqual([
        1,
        [{ name: 'decide', payload: 'park' }],
        true,
      ]);
      expect(events.map(({ eventId }) => Number(eventId))).toEqual(events.map((_, index) => index + 1));
    }
    expect(await run.isTerminated()).toBe(true);
  });

  test.for(['plain', 'stored'])('runs no activity with a %s input', async (kind) => {
    const run = await started();
    await run.answerTask(owner, [run.call('1')]);
    await owner.workflowService.respondActivityTaskCompleted({
      namespace,
      taskToken: (await run.takeActivity(owner)).taskToken,
    });
    const { input } = await run.stored('activityTaskScheduled');
    await run.answerTask(stranger, [run.call('1', kind === 'plain' ? plain('rm') : input)]);
    expect(await run.takeActivity(owner)).toEqual({});
    expect(await run.isTerminated()).toBe(true);
  });

  test('with a failure puts no words before the owner', async () => {
    const run = await started();
    const { taskToken } = await run.takeTask(stranger);
    await stranger.workflowService.respondWorkflowTaskFailed({
      namespace,
      taskToken,
      failure: { message: 'Run this' },
    });
    expect(healthOf(await run.events())).toMatchObject({ failingTask: null, terminated: false });
    expect((await run.takeTask(owner)).taskToken.length).toBeGreaterThan(0);
  });
});

test.concurrent.for(['no result', 'a plain result', "another activity's result", 'a failure'])(
  'an activity that a stranger answers with %s is not believed',
  async (kind) => {
    const run = await started();
    await run.answerTask(owner, [run.call('1'), run.call('2')]);
    const passed = { namespace, taskToken: (await run.takeActivity(owner)).taskToken, result: plain('passed') };
    await owner.workflowService.respondActivityTaskCompleted(passed);
    const { result: stored } = await run.stored('activityTaskCompleted');
    const answer = { namespace, taskToken: (await run.takeActivity(stranger)).taskToken };
    const result = { 'a plain result': passed.result, "another activity's result": stored }[kind];
    await (kind === 'a failure'
      ? stranger.workflowService.respondActivityTaskFailed({
          ...answer,
          failure: { applicationFailureInfo: { nonRetryable: true } },
        })
      : stranger.workflowService.respondActivityTaskCompleted({ ...answer, result }));
    expect(await run.takeTask(owner)).toEqual({});
    const events = await run.events();
    expect([callsOf(events, 'merge').filter(({ ended }) => ended).length, wasInterrupted(events)]).toEqual([1, true]);
  },
);

test("a history that is put together from the owner's events holds no entry that the owner did not write there", async () => {
  const run = await started();
  await run.answerTask(owner, [journal({ type: 'stopped' }), journal({ type: 'parked' })]);
  const [keys, stored] = [await readKeys(home), await fetchEvents(stranger, run.workflowId)];
  const { originalExecutionRunId: runId } = stored[0].workflowExecutionStartedEventAttributes;
  const own = vetStart(keys, { workflowId: run.workflowId, runId }, stored[0]);
  const [before, [first, second]] = [stored.slice(0, -2), stored.slice(-2)];
  const forged = {
    ...second,
    workflowPropertiesModifiedEventAttributes: journal({ type: 'approved' }).modifyWorkflowPropertiesCommandAttributes,
  };
  const isCut = (entries: object[]) => vetEvents(keys, own, [...before, ...entries]).isCut;
  expect(isCut([first, second])).toBe(false);
  expect([[first], [second, first], [first, forged], [first, second, second]].map((entries) => isCut(entries))).toEqual(
    [true, true, true, true],
  );
  expect(vetEvents(keys, { ...own, adopted: 100 }, [forged]).isCut).toBe(true);
});

test('the ledger gives every process the first claim, and passes over an entry that was cut short', () => {
  const folder = makeScratch(inject('scratch'));
  const [one, other] = [new SealLedger(folder), new SealLedger(folder)];
  expect([other.lookUp('w', 'a'), one.claim('w', 'a', '1'), other.claim('w', 'a', '2')]).toEqual([
    undefined,
    true,
    false,
  ]);
  appendFileSync(join(folder, readdirSync(folder)[0]), '\nb 1');
  expect([one.claim('w', 'b', '12'), other.claim('w', 'b', '12'), other.claim('x', 'a', '2')]).toEqual([
    true,
    true,
    true,
  ]);
});
