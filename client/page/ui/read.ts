/** By `wave/row`, the commit whose changes this tab last showed. */
export const lastRead = new Map<string, string | null>();
