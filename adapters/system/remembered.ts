/**
 * Keeps what `ask` answers, and asks again once that answer is `freshMs` old. A failure is not kept. Questions with the
 * same `keyOf` share an answer.
 */
export function remembered<Value, Question = void>(
  ask: (question: Question) => Promise<Value>,
  freshMs = Infinity,
  keyOf: (question: Question) => unknown = (question) => question,
): (question: Question, maxAgeMs?: number) => Promise<Value> {
  const answers = new Map<unknown, { at: number; value: Promise<Value> }>();
  return (question, maxAgeMs = freshMs) => {
    const key = keyOf(question);
    const known = answers.get(key);
    if (known && Date.now() - known.at < maxAgeMs) return known.value;
    const value = ask(question);
    answers.set(key, { at: Date.now(), value });
    value.catch(() => answers.delete(key));
    return value;
  };
}

/** As `remembered`, with one answer for good, whatever is asked later. */
export const onceItWorks = <Value, Question = void>(
  ask: (question: Question) => Promise<Value>,
): ((question: Question) => Promise<Value>) => remembered(ask, Infinity, () => null);
