import type { Client } from '@temporalio/client';

/** Each run costs money, so under a budget its row reports to the wave after every agent. */
export const PAID_AGENT = `
if [ "$WAVE_ROLE" = worker ]; then
  echo "$WAVE_ROW" > "$WAVE_ROW.txt"
  result='"outcome": "done"'
else
  result='"verdict": "approve", "criteria": [
    { "number": 1, "met": "met", "evidence": "Seen." }, { "number": 2, "met": "met", "evidence": "Timed." }]'
fi
echo "{ $result, \\"summary\\": \\"Done.\\", \\"costUsd\\": 0.25 }" > "$WAVE_RESULT"`;

export async function sizesOfEveryRun(client: Client, project: string, leftOut = new Set<string>()) {
  const sizes = [];
  for await (const { workflowId, runId, type } of client.workflow.list({
    query: `WorkflowId STARTS_WITH "${project}/"`,
  })) {
    if (leftOut.has(runId)) continue;
    // The listing has no size for an open run.
    const { historyLength, historySize, closeTime } = await client.workflow.getHandle(workflowId, runId).describe();
    sizes.push({ type, runId, closed: Boolean(closeTime), events: historyLength, bytes: Number(historySize) });
  }
  return sizes;
}

export function largestByType(sizes: Awaited<ReturnType<typeof sizesOfEveryRun>>) {
  const lines = [...new Set(sizes.map(({ type }) => type))].sort().map((type) => {
    const runs = sizes.filter((run) => run.type === type);
    const most = (measure: 'events' | 'bytes') => Math.max(...runs.map((run) => run[measure]));
    return `${type}: ${runs.length} runs, at most ${most('events')} events and ${most('bytes')} bytes`;
  });
  return lines.join('\n');
}
