import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { toString as textOf } from 'mdast-util-to-string';
import { expect, test } from 'vitest';
import { packageFile } from '../../worker/home/files.js';

const docs = readdirSync(packageFile('docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];
const nodesOf = (page: string) => descendants(fromMarkdown(readFileSync(packageFile(page), 'utf8')));

const linksOf = (page: string) =>
  nodesOf(page)
    .filter(({ url }) => url && !/^https?:/.test(url))
    .map(({ url }) => {
      const [path, anchor] = url.split('#');
      return { url, file: path ? join(dirname(page), path) : page, anchor };
    });

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  nodesOf(page)
    .filter(({ type }) => type === 'heading')
    .map((heading) =>
      textOf(heading)
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

test.each(['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...docs])(
  'each link in %s leads to a file and a heading',
  (page) => {
    const broken = linksOf(page).filter(
      ({ file, anchor }) => !existsSync(packageFile(file)) || (anchor && !anchorsOf(file).includes(anchor)),
    );
    expect(broken.map(({ url }) => url)).toEqual([]);
  },
);

test.each(['CONTRIBUTING.md', 'docs/architecture.md'])('each source path that %s names exists', (page) => {
  const paths = nodesOf(page)
    .filter(
      ({ type, value }) =>
        type === 'inlineCode' &&
        /^(domain|workflows|history|client|test)\/\S*$|^(adapters|activities|worker)\/\S+$/.test(value),
    )
    .map(({ value }) => value);
  expect(paths.length).toBeGreaterThan(5);
  expect(paths.filter((path) => !existsSync(packageFile(path)))).toEqual([]);
});

test("the README's index has every page", () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(docs.filter((page) => !linked.includes(page))).toEqual([]);
});
