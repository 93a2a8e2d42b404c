import { DefaultPayloadConverter, type Payload } from '@temporalio/common';

/** Without this, one signal that is not JSON would fail every later workflow task before any handler saw it. */
class ForgivingConverter extends DefaultPayloadConverter {
  override fromPayload<T>(payload: Payload): T {
    try {
      return super.fromPayload<T>(payload);
    } catch {
      return 'a payload that is not JSON' as T;
    }
  }
}

export const payloadConverter = new ForgivingConverter();
