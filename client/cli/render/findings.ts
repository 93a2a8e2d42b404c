import type { Finding } from '../../setup/doctor/finding.js';

export function renderFinding({ status, topic, message }: Finding): string {
  const heading = `${status.padEnd(9)}${topic.padEnd(15)}`;
  return heading + message.replaceAll('\n', `\n${' '.repeat(heading.length)}`);
}
