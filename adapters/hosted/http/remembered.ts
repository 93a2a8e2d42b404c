/** Keeps what `ask` answers for each key, and asks again once that answer is `freshMs` old. A failure is not kept. */
export function remembered<Value, Key = void>(
  ask: (key: Key) => Promise<Value>,
  freshMs = Infinity,
): (key: Key, maxAgeMs?: number) => Promise<Value> {
  const answers = new Map<Key, { at: number; value: Promise<Value> }>();
  return (key, maxAgeMs = freshMs) => {
    const known = answers.get(key);
    if (known && Date.now() - known.at < maxAgeMs) return known.value;
    const value = ask(key);
    answers.set(key, { at: Date.now(), value });
    value.catch(() => answers.delete(key));
    return value;
  };
}
