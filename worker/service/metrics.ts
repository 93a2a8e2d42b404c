import { isIP } from 'node:net';
import { UsageError } from '../../domain/base/errors.js';
import { clip } from '../../domain/base/text.js';
import { LOOPBACK } from '../home/ports.js';

/** Where the Temporal worker serves the SDK's Prometheus metrics, if anywhere. A bare port means loopback. */
export function metricsAddress(setting: string = process.env.WAVE_METRICS_ADDRESS ?? ''): string | null {
  if (!setting.trim()) return null;
  const [, named, port] = /^(?:([\w.]*|\[.*\]):)?(\d+)$/.exec(setting.trim()) ?? [];
  const host = !named || named === 'localhost' ? LOOPBACK : named;
  if (isIP(host.replace(/^\[|\]$/g, '')) && Number(port) > 0 && Number(port) < 65_536) return `${host}:${Number(port)}`;
  throw new UsageError(
    `WAVE_METRICS_ADDRESS is "${clip(setting, 80)}". Set it to a port such as 9464, or an IP address and port such as 0.0.0.0:9464.`,
  );
}
