import { expect, test } from 'vitest';
import { secretsOfFile } from '../../../domain/base/secrets/values.js';
import { addressWith, madeUp, privateKey } from '../../support/made-up.js';

const S = madeUp('value');
const found = (path: string, text: string) => [...new Set(secretsOfFile(path, text).map(({ value }) => value))];

test.each([
  ['.env', `PORT=3000\nSTRIPE_SECRET_KEY=${S}\n`],
  ['.env', `export DB_PASS="${S}" # live\r\n`],
  ['.env', `API_TOKEN = ${S} # live\r\n`],
  ['.env', `MAILGUN='${S}'`],
  ['.env', `DATABASE_URL=${addressWith(S)}`],
  ['.env', `AUTH_HEADER="Bearer ${S}"`],
  ['.env', `FEED_URL=https://feed.acme.io/all?page=1&api_key=${S}`],
  ['.env', `SENTRY_DSN=https://${S}@sentry.acme.io/1`],
  ['.env', `ALERT_WEBHOOK_URL=https://chat.acme.io/hooks/${S}`],
  ['local.json', `{"name":"shopfront","clientSecret":"${S}"}`],
  ['secrets.yml', `db:\n  host: db.acme.io\n  password: ${S}\n`],
  ['local.toml', `[db]\npassword = '${S}'`],
  ['.npmrc', `//npm.acme.io/:_authToken=${S}`],
  ['.netrc', `machine acme.io login me password ${S}`],
  ['settings.xml', `<server><password>${S}</password></server>`],
  ['local_settings.py', `SECRET_KEY = "${S}"\nAPI_TOKEN = read_the_token()`],
  ['wp-config.php', `define('DB_PASSWORD', '${S}');`],
  ['config/master.key', `${S}\n`],
])('finds the secret of %s, case %#', (path, text) => {
  expect(found(path, text)).toEqual([S]);
});

test('a weak password is a secret, and so is a private key however it is written', () => {
  expect(found('.env', 'DB_PASSWORD=swordfish')).toEqual(['swordfish']);
  const key = privateKey();
  const body = key.split('\n').slice(1, -2).join('\n');
  for (const text of [key, `SIGNING_KEY="${key}"`, JSON.stringify({ private_key: key })])
    expect(found('local', text)).toEqual([body]);
});

test.each([
  'PORT=3000',
  'NODE_ENV=development',
  'API_URL=https://api.acme.io/v1/orders',
  'DB_PASSWORD=postgres',
  'JWT_SECRET=change-me-in-production',
  'SESSION_SECRET=supersecret',
  'API_KEY=your-api-key-here',
  'DB_PASSWORD=$POSTGRES_PASSWORD',
  'AUTH_ENABLED=disabled',
  'TOKEN_HEADER=X-Session',
  'AUTHOR=Somebody',
  'SORT_KEY=created_at',
  'MAX_OUTPUT_TOKENS=10000000',
  'SSL_KEY=./certs/server.pem',
  'MODEL=claude-sonnet-4-5-20250929',
  `OAUTH_CLIENT_ID=${S}`,
  `NEXT_PUBLIC_MAPS_KEY=${S}`,
  `GIT_SHA=${S}`,
  `DATABASE_URL=${addressWith('postgres')}`,
])('is no secret: %s', (line) => {
  expect(found('.env', line)).toEqual([]);
});

test('a hostile megabyte is read to its end', () => {
  for (const unit of ['a', 'a="', ' ', 'a:', '<a>', '://a', '-----BEGIN PRIVATE KEY-----', 'machine ', '1a', '//:'])
    for (const lead of ['', 'TOKEN='])
      expect(found('.env', `${lead}${unit.repeat(2 ** 20 / unit.length)}\nKEY=${S}`)).toContain(S);
});

test("a password may hold a slash, and a port's number is none", () => {
  expect(found('.env', `DATABASE_URL=${addressWith(`a/${S}`)}`)).toEqual([`a/${S}`]);
  expect(found('.env', 'API_URL=https://api.acme.io:8443/packages/money@2')).toEqual([]);
});
