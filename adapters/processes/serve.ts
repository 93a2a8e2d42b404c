import type { Numbered } from './helper-process.js';

/** A helper process's side of the channel. The process that asked may be gone by the time of the reply. */
export function serve<Request, Reply>(answer: (request: Request) => Promise<Reply>): void {
  process.on('message', async ({ number, body }: Numbered<Request>) => {
    process.send?.({ number, body: await answer(body) } satisfies Numbered<Reply>, () => {});
  });
}
