// Reads the fields of a protobuf message that only the server has a schema for.

import protobuf from 'protobufjs';

export interface Field {
  number: number;
  /** A whole number, or the content of a string, of bytes or of a message. */
  value: number | Buffer;
  /** The whole field, as it was encoded. */
  encoded: Buffer;
}

const [VARINT, DELIMITED] = [0, 2];

export function fieldsOf(message: Uint8Array): Field[] {
  const bytes = Buffer.from(message.buffer, message.byteOffset, message.length);
  const reader = protobuf.Reader.create(bytes);
  const fields: Field[] = [];
  while (reader.pos < reader.len) {
    const [start, tag] = [reader.pos, reader.uint32()];
    const type = tag % 8;
    let value: Field['value'] = 0;
    if (type === VARINT) value = Number(reader.int64());
    else if (type === DELIMITED) value = reader.bytes() as Buffer;
    else reader.skipType(type);
    fields.push({ number: tag >>> 3, value, encoded: bytes.subarray(start, reader.pos) });
  }
  return fields;
}

export interface TaskToken {
  workflowId: string;
  runId: string;
  /** The id of the event that scheduled the task. */
  scheduled: number;
}

/** Reads a workflow task's or an activity's token, a `temporal.server.api.token.v1.Task`. */
export function taskOf(token: Uint8Array | null | undefined): TaskToken {
  const values = new Map(fieldsOf(token ?? new Uint8Array()).map(({ number, value }) => [number, value]));
  return { workflowId: `${values.get(2) ?? ''}`, runId: `${values.get(3) ?? ''}`, scheduled: Number(values.get(4)) };
}
