import { expect, test } from 'vitest';
import { numberedFolder, takenNumbers } from '../../../../domain/wave/landing/numbered-files.js';

/** `old` are the names in the folder, and `added` those that the row adds. The row has `seen` none of the former. */
function clashes(folder: string, old: string, added: string, seen = '') {
  const [before, own] = [old.split(' '), added.split(' ')];
  const path = numberedFolder(`${folder}/${own[0]}`);
  const top = (names: string[]) => names.map((name) => name.split('/')[0]);
  return path ? takenNumbers({ path, before: top(before), after: top([...before, ...own]), seen: [seen] }) : [];
}

test.each([
  ['db/migrate', '0001_a.sql 0002_b.sql', '0002_c.sql'],
  ['db/migrate', '20270101000000_b.rb', '20270101000000_c.rb'],
  ['shop/migrations', '__init__.py 0001_initial.py 0002_add_user.py', '0002_add_user_id.py'],
  ['shop/migrations', '0001_a.py 0002_a.py 0002_b.py 0003_merge.py 0004_b.py', '0004_c.py'],
  ['src/main/resources/db', 'V1__a.sql V02__b.sql', 'V2__c.sql'],
  ['sql', 'V2_1__b.sql', 'V2.1__c.sql'],
  ['migrations', '2_b.down.sql 2_b.up.sql', '2_c.up.sql 2_c.down.sql'],
  ['migrations', '2027-01-01-000000_b/up.sql', '2027-01-01-000000_c/up.sql'],
  ['prisma/migrations', '0_init/migration.sql 1_b/migration.sql', '1_c/migration.sql'],
  ['docs/adr', '0007-use-queues.md', '0007-use-locks.md'],
  ['docs/decisions', 'ADR-7-queues.md', 'ADR-007-locks.md'],
  ['schema', '1_b.sql', '1_c.sql'],
  ['patches', '0001-a.patch 0002-b.patch', '0002-c.patch'],
])('in %s, with %s, the number of %s is taken', (folder, old, added) => {
  expect(clashes(folder, old, added)).toHaveLength(1);
});

test.each([
  ['db/migrate', '0002_b.sql', '0003_c.up.sql 0003_c.down.sql'],
  ['db/migrate', '0002_b.up.sql', '0002_b.down.sql'],
  ['db/migrate', '0002_b_up.sql', '0002_b_down.sql'],
  ['db/migrate', '20270101120000_b.rb', '20270101120001_c.rb'],
  ['db/migrations', '2027_01_01_000001_b.php', '2027_01_01_000002_c.php'],
  ['db/migrations', '20270101_b.sql', '20270101_c.sql'],
  ['db/migrations', '1_a.sql 1_b.sql 2_a.sql', '2_b.sql'],
  ['db/migration', 'V2_1__b.sql', 'V2_2__c.sql U2_1__b.sql'],
  ['shop/migrations', '0002_b.py', '0002_c.py 0003_merge_b_c.py'],
  ['docs/adr', '2027-01-01-queues.md', '2027-01-01-locks.md'],
  ['docs/adr', '0007-queues.md', '0007-files-d-attente.fr.md 0007-queues-zh-cn.md 0007-diagram.png'],
  ['docs/migration', '2-from-x.md', '2-from-y.md'],
  ['newsfragments', '011.bugfix.rst 012.bugfix.rst', '012.feature.rst'],
  ['changelog.d', '011-a.md 012-b.md', '012-c.md'],
  ['tests/regressions', '01-a.sql 02-b.sql', '02-c.sql'],
  ['repro', '1041-a.js 2207-b.js', '2207-c.js'],
  ['app/fixtures/migrations', '0002_b.sql', '0002_c.sql'],
  ['etc/conf.d', '010-a.conf 020-b.conf', '020-c.conf'],
])('in %s, with %s, a row may add %s', (folder, old, added) => {
  expect(clashes(folder, old, added)).toEqual([]);
});

test('a Worker that has seen the other file may keep its number, but not that of a migration', () => {
  expect(clashes('guide', '01-a.md 02-b.md', '02-c.md', '02-b.md')).toEqual([]);
  expect(clashes('migrations', '2_b.up.sql', '2_c.up.sql 2_c.down.sql', '2_b.up.sql')).toEqual([
    'In migrations/, the number of 2_c.up.sql and 2_c.down.sql is taken by 2_b.up.sql.',
  ]);
});
