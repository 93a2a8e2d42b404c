import { expect, test } from 'vitest';
import { outdatesSetUp } from '../../../domain/task/set-up-use.js';

const JS = ['package.json', 'README.md', 'NEWS.md', 'index.js', 'src/a.js', 'prisma/user.sql', 'prisma/notes.txt'];
const PYTHON = ['pyproject.toml', 'README.md', 'NEWS.md', 'shop/__init__.py', 'shop/a.py', 'tests/test_a.py'];
const SETUPTOOLS = { read: ['pyproject.toml', 'README.md', 'shop/__init__.py'], listed: ['.', 'shop', 'tests'] };

test.each([
  ['a file that was read changes', JS, { read: ['index.js'] }, 'index.js', true],
  ['a file that was cloned changes', JS, { copied: ['index.js'] }, 'index.js', true],
  ['another file changes', JS, { read: ['index.js'], listed: ['.', 'src'] }, 'src/a.js', false],
  ['a listed folder gains a file', JS, { listed: ['src'] }, 'src/deep/b.js', true],
  ['a listed folder goes', JS, { listed: ['.'], onlyInstalled: false }, '-src/a.js', true],
  ['another folder gains a file', JS, { listed: ['.'] }, 'src/b.js', false],
  ['a file appears that a script names', JS, { sought: ['src/b.js'] }, 'src/b.js', true],
  ["a package's top, which installers list, gains a file", JS, { listed: ['.'] }, 'more.js', false],
  ['the same, where a script ran', JS, { listed: ['.'], onlyInstalled: false }, 'more.js', true],
  ['the same, in a package that was copied', JS, { listed: ['.'], copied: ['package.json'] }, 'more.js', true],
  ['the same, where all such files were read', JS, { listed: ['.'], read: ['index.js'] }, 'more.js', true],
  ['an editable package gains a module', PYTHON, SETUPTOOLS, 'shop/b.py', false],
  ['an editable project gains a test', PYTHON, SETUPTOOLS, 'tests/test_b.py', false],
  ['an editable project gains a package', PYTHON, SETUPTOOLS, 'cart/a.py', true],
  ['a folder at its top becomes a package', PYTHON, SETUPTOOLS, 'tests/__init__.py', true],
  ['a package that pip copied gains data', PYTHON, { ...SETUPTOOLS, copied: ['shop/__init__.py'] }, 'shop/b.txt', true],
  ['a crate gains a test', ['Cargo.toml', 'tests/a.rs'], { listed: ['tests'] }, 'tests/b.rs', false],
])('whether a set-up is outdated when %s', (_, files, use, change, expected) => {
  const before = new Map(files.map((path) => [path, 'old']));
  const after = new Map(before);
  if (!after.delete(change.slice(1))) after.set(change, 'new');
  const seen = { read: [], copied: [], listed: [], sought: [], onlyInstalled: true, ...use };
  expect(outdatesSetUp(seen, before, after)).toBe(expected);
});
