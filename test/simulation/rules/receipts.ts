// Rule 2. Every word has a receipt, and whatever was asked for is in what lands, or its loss was reported.

import type { Happening } from '../chronicle.js';
import type { World } from '../world.js';

const names = (text: string, word: string) => new RegExp(`${word}\\b`).test(text);

/** Wave's last word on a `/wave` command: a comment that quotes it, or a reaction. */
async function answerTo({ forge }: World, { pr, id, isOnLine, earlier, wish, word }: Happening) {
  const comments = (await forge.commentsOn(pr)).slice(earlier);
  const quoting = comments.findLast(({ author, body }) => author === 'bot' && names(body, word ?? wish.slice(1)));
  return quoting?.body ?? (isOnLine ? undefined : comments.find((comment) => comment.id === id).reactions[0]);
}

export async function* receipts(world: World) {
  const { chronicle } = world;
  const onMain = await world.marksAt(world.mainTip(), world.mainRepository);
  for (const said of chronicle.all(['told', 'commented', 'taken'])) {
    const { is, word, wish, at } = said;
    const row = world.row(said.row);
    const what = `"${wish ?? said.command ?? 'the edit'} ${word ?? ''}" for ${row.id}`;
    const isCommand = wish?.startsWith('/wave');
    const answer = isCommand && (await answerTo(world, said));
    if (isCommand && !answer)
      yield [said.isOnLine ? 'line-unanswered' : 'unanswered', `${what} got no answer on the forge.`];
    if (!word) continue;

    const receipt = row.words?.find(({ text }) => names(text, word))?.receipt;
    const isGiven = chronicle.all('worked', row.id).some(({ words }) => words.includes(word));
    if (row.words && !receipt && is === 'told') yield ['no-receipt', `${what} has no receipt.`];
    // It answered the Reviewer's question.
    if (chronicle.all('answered', row.id).some(({ words }) => words.includes(word))) continue;
    if (receipt?.is === 'done' && !isGiven) yield ['false-receipt', `${what} is called done, and no Worker had it.`];
    if (row.state !== 'landed' || onMain.includes(`${row.id} ${word}`)) continue;

    if (receipt?.is === 'waiting')
      yield ['waits-for-ever', `${what} still waits, and the row has landed: ${receipt.why}`];
    const isRefused = receipt?.is === 'refused' || /Refused/.test(answer);
    // A word that was taken reaches a Worker, unless a person finishes the row by hand.
    const isOvertaken = chronicle.all('taken', row.id).some((taken) => taken.at > at) || said.stop?.reason === 'taken';
    if (isGiven || is === 'taken') yield ['work-lost', `${row.id} landed without the work on ${what}.`];
    else if (is === 'told' ? !(isRefused && isOvertaken) : answer && !isRefused)
      yield ['word-lost', `${row.id} landed, and no Worker was given ${what}.`];
  }
}
