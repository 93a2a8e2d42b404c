/** Has a Go program spend memory and keep to one core, and so about a fifth less processor time. */
export const THRIFTY_GO = { GOGC: '400', GODEBUG: 'gcshrinkstackoff=1', GOMAXPROCS: '1' };
