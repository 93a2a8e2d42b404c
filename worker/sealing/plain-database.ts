// Wave 0.2.0 and earlier stored everything plain. Before the server starts on such a database, it is sealed in place,
// in one transaction. The start of each history then says how many events it had, so no later plain event is believed.

import type { Database } from 'node-sqlite3-wasm';
import { JOURNAL_KEY } from '../../domain/base/journal.js';
import type { Cipher } from './cipher.js';
import { sealContents } from './contents.js';
import { place } from './places.js';
import { api, type ProtoEvent } from './proto.js';
import { type Field, fieldsOf } from './wire.js';

type Row = Record<string, unknown> & { data: Uint8Array };

const { History } = api.history.v1;

/** The server has workflows of its own in another namespace. */
const IN_WAVES_NAMESPACE = "namespace_id = (SELECT id FROM namespaces WHERE name = 'default')";

const hexOf = (id: unknown): string => Buffer.from(id as Uint8Array).toString('hex');
const uuidOf = (id: unknown): string => hexOf(id).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/** One row at a time, since a database may be larger than memory. */
function rewrite(
  database: Database,
  table: string,
  change: (row: Row) => Uint8Array,
  where = IN_WAVES_NAMESPACE,
): void {
  for (const { id } of database.all(`SELECT rowid AS id FROM ${table} WHERE ${where}`)) {
    const row = database.get(`SELECT * FROM ${table} WHERE rowid = ?`, [id as number]) as Row;
    database.run(`UPDATE ${table} SET data = ? WHERE rowid = ?`, [change(row), id as number]);
  }
}

/** For each history tree, the length of each of its runs. Only a reset gives a tree more than one run. */
function lengthsByTree(database: Database): Map<string, Record<string, number>> {
  const trees = new Set(database.all('SELECT tree_id FROM history_tree').map((row) => hexOf(row.tree_id)));
  const lengths = new Map<string, Record<string, number>>();
  for (const { run_id: run, next_event_id: next } of database.all(
    `SELECT run_id, next_event_id FROM executions WHERE ${IN_WAVES_NAMESPACE}`,
  )) {
    const branch = 'SELECT tree_id FROM history_tree WHERE instr(data, CAST(? AS BLOB))';
    const tree = hexOf(trees.has(hexOf(run)) ? run : (database.get(branch, [uuidOf(run)])?.tree_id ?? run));
    lengths.set(tree, { ...lengths.get(tree), [uuidOf(run)]: Number(next) - 1 });
  }
  return lengths;
}

const eachEvent = (data: Uint8Array, change: (event: ProtoEvent) => ProtoEvent): Uint8Array =>
  History.encode({ events: History.decode(data).events.map(change) }).finish();

function sealHistories(database: Database, cipher: Cipher): void {
  const lengths = lengthsByTree(database);
  function sealNode({ data, tree_id: tree }: Row): Uint8Array {
    const runs = lengths.get(hexOf(tree));
    if (!runs) return data;
    return eachEvent(data, (event) => {
      const sealedFor = place.adopted(runs, event.eventId);
      const start = event.workflowExecutionStartedEventAttributes;
      // A start with no arguments is sealed too.
      if (start && !cipher.openList(start.input)) start.input = cipher.sealList(start.input, sealedFor);
      return sealContents(cipher, event, sealedFor);
    });
  }
  rewrite(database, 'history_node', sealNode, 'TRUE');
  // Events that came during a workflow task are not in the history yet. A signal is kept, and an activity runs again.
  rewrite(database, 'buffered_events', ({ data, workflow_id: workflowId }) =>
    eachEvent(data, (event) => {
      const signal = event.workflowExecutionSignaledEventAttributes;
      if (signal && !cipher.openList(signal.input))
        signal.input = cipher.sealList(signal.input, place.signal(workflowId as string, signal.signalName));
      return sealContents(cipher, event);
    }),
  );
}

const without = (data: Uint8Array, isDropped: (field: Field) => boolean): Uint8Array =>
  Buffer.concat(fieldsOf(data).flatMap((field) => (isDropped(field) ? [] : field.encoded)));

const MEMO_ENTRY = Buffer.from([0x0a, JOURNAL_KEY.length, ...Buffer.from(JOURNAL_KEY), 0x12]);
/** The `source` of every failure that Wave made. */
const SDK = 'TypeScriptSDK';

/** The server keeps copies of a run's last journal entry and of an activity's last failure. Wave reads neither. */
function dropCopies(database: Database): void {
  rewrite(database, 'executions', ({ data }) =>
    without(data, ({ value }) => Buffer.isBuffer(value) && value.subarray(0, MEMO_ENTRY.length).equals(MEMO_ENTRY)),
  );
  rewrite(database, 'activity_info_maps', ({ data }) => without(data, ({ encoded }) => encoded.includes(SDK)));
  database.exec('UPDATE executions_visibility SET memo = NULL');
}

export function sealPlainDatabase(database: Database, cipher: Cipher): void {
  database.exec('BEGIN');
  sealHistories(database, cipher);
  dropCopies(database);
  database.exec(`PRAGMA user_version = ${cipher.stamp}; COMMIT`);
}
