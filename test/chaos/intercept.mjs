// Loaded through NODE_OPTIONS, so that every Temporal worker that Wave starts for itself has this interceptor.
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const { CHAOS_STAGE: stage, CHAOS_FAIL: failing } = process.env;

function isFirst(name) {
  const mark = join(stage, 'failed', name);
  if (existsSync(mark)) return false;
  writeFileSync(mark, '');
  return true;
}

const QUEUE_STEPS = ['join', 'findOpponents', 'adapt', 'checkTrain', 'bisect', 'merge', 'commitRecord'];
// A sandboxed agent loads this file too, and is not told of the stage.
const red = stage && join(stage, 'red');

/** The checks that follow a failed one are a bisection, until a row adapts. */
function stepOf(type) {
  if (type === 'adapt') rmSync(red, { force: true });
  return type === 'checkTrain' && existsSync(red) ? 'bisect' : type;
}

function intercept({ info: { activityType, activityId, workflowExecution, isLocal } }) {
  const call = `${workflowExecution.runId}-${isLocal ? 'local-' : ''}${activityId}`;
  async function execute(input, next) {
    const type = stepOf(activityType === 'inPlace' ? input.args[1] : activityType);
    const note = (event) =>
      appendFileSync(join(stage, 'activities.jsonl'), `${JSON.stringify({ event, type, call })}\n`);
    note('started');
    const result = await next(input);
    const isSpared = failing === 'none' || (failing === 'the queue' && !QUEUE_STEPS.includes(type));
    if (isSpared || !isFirst(failing === 'every call' ? call : type)) {
      if (type === 'checkTrain' && result.length) writeFileSync(red, '');
      return result;
    }
    note('failed');
    if (failing === 'the queue') process.kill(process.pid, 'SIGKILL');
    throw new Error('The chaos harness lost this result.');
  }
  return { inbound: { execute } };
}

if (process.argv[1]?.endsWith('/worker/main.js')) {
  mkdirSync(join(stage, 'failed'), { recursive: true });
  writeFileSync(join(stage, 'worker.pid'), `${process.pid}`);
  const { Worker } = await import('@temporalio/worker');
  const create = Worker.create.bind(Worker);
  Worker.create = (options) => create({ ...options, interceptors: { activity: [intercept] } });
}
