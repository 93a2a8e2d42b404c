import { expect, test } from 'vitest';
import { SERVICE_MANAGERS } from '../../worker/service/login-files.js';

test("a launchd agent's paths and variables stay text", () => {
  const odd = '/Users/me/R&D </string> "x"';
  const text = SERVICE_MANAGERS.launchd.text({
    name: 'shop-1',
    root: odd,
    wave: ['/node', odd],
    env: { PATH: odd },
    log: '/log',
  });
  const strings = [...text.matchAll(/<string>([^<]*)<\/string>/g)].map(([, value]) =>
    value.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)),
  );
  expect(strings).toEqual(['wave.shop-1', odd, '/node', odd, 'up', '/log', odd]);
  expect(text).not.toMatch(/&(?!#\d+;)/);
});
