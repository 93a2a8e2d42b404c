import { setTimeout as sleep } from 'node:timers/promises';

/** The first truthy answer, or null once the time is up. */
export async function poll<T>(seconds: number, ask: () => Promise<T | null | undefined | false>): Promise<T | null> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 20; ; pause = Math.min(pause * 1.3, 250)) {
    const answer = await ask();
    if (answer) return answer;
    if (Date.now() > deadline) return null;
    await sleep(pause);
  }
}
