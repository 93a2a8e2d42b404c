import { expect, test } from 'vitest';
import { metricsAddress } from '../../worker/service/metrics.js';

test('metrics stay on loopback unless an address is named', () => {
  const settings = ['', ' 9464 ', ':9464', 'localhost:9464', '0.0.0.0:9464', '[::1]:9464'];
  const local = '127.0.0.1:9464';
  expect(settings.map((setting) => metricsAddress(setting))).toEqual([
    null,
    local,
    local,
    local,
    '0.0.0.0:9464',
    '[::1]:9464',
  ]);
  for (const setting of ['true', '0', '70000', 'example:9464', 'http://127.0.0.1:9464', '127.0.0.1']) {
    expect(() => metricsAddress(setting), setting).toThrow('a port such as 9464');
  }
});
