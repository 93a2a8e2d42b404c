import { expect, test } from 'vitest';
import { expectedRows, opened, TASK_FILES, ticked } from '../support/task-files.js';
import { createWaveBox } from './support/box.js';

const paths = Object.keys(TASK_FILES);
const fromWindows = (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
/** What a person does to each file while its rows wait to land. */
const EDITS = {
  'TODO.md': (text) => text.replace('- [_] Sort', '- [ ] Mend the till\n- [_] Sort').replace('## Later', '## Soon'),
  'specs/001-delivery/tasks.md': (text) =>
    text.replace(
      '## Phase 3: Finish\n\n- [_] T004',
      '## Phase 3: Vans\n\n- [ ] T004 Hire one\n\n## Phase 4: Finish\n\n- [_] T005',
    ),
  '.kiro/specs/stock/tasks.md': (text) => text.replace('# Implementation Plan', '# Stock\n\nAgreed on Friday.'),
  'openspec/changes/ovens/tasks.md': (text) => `## 0. Survey\n\n- [ ] 0.1 Count the ovens\n\n${text}`,
  '.taskmaster/tasks/tasks.json': (text) => text.replace('"tasks": [', '"tasks": [\n{ "id": 9, "title": "Refunds" },'),
};

test('each kind of task file runs to landed and is ticked, with every other byte and later edits kept', async () => {
  const saved = (path: string, text: string) => (path === 'TODO.md' ? fromWindows(text) : text);
  const edited = (path: string) => saved(path, EDITS[path](TASK_FILES[path].text));
  const files = Object.fromEntries(paths.map((path) => [path, opened(saved(path, TASK_FILES[path].text))]));
  const box = await createWaveBox({}, { files: { ...files, 'specs/001-delivery/spec.md': '# Delivery\n' } });

  await box.must('start', paths[0], '--name', 'w', '--yes', '--detach');
  for (const path of paths.slice(1)) await box.must('add', path, '--yes');
  await box.must('wait');
  expect(await box.git('status', '--porcelain')).toBe('');
  const given = (await box.spine()).rows.map(({ spec: { id, waitsOn } }) => ({ ...box.calls(id)[0].task, waitsOn }));
  expect(box.calls(given[3].id)[0].brief).toContain('specs/001-delivery/spec.md');
  for (const file of Object.values(TASK_FILES)) {
    const own = given.splice(0, file.rows.length);
    expect(own).toMatchObject(
      expectedRows(
        file,
        own.map(({ id }) => id),
      ),
    );
  }

  for (const path of paths) await box.write(path, opened(edited(path)));
  await box.commit('Plan more work');
  await box.must('land');
  expect((await box.status()).rows.map(({ id, state }) => [state, box.runs(id)])).toEqual(
    Array(11).fill(['landed', [1, 1]]),
  );
  await box.must('close');
  for (const path of paths) expect(await box.read(path)).toBe(ticked(edited(path)));
  expect(await box.git('status', '--porcelain')).toBe('');
  expect((await box.json('plan', 'TODO.md')).value.rows).toMatchObject([{ title: 'Mend the till' }]);
});
