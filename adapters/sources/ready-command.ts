import { exec } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UsageError } from '../../domain/base/errors.js';
import { namesRow } from '../../domain/base/ids.js';
import { clip, listed, tail } from '../../domain/base/text.js';
import type { SourceRow } from '../../domain/sources/common/source-row.js';
import type { Project } from '../project/project.js';
import { redact, strippedEnvironment } from '../system/secrets/secrets.js';

const TIME_LIMIT_SECONDS = 120;

/** Lets `plan.readyCommand` say which rows are ready. They wait only on each other, and the rest are withheld. */
export async function applyReadyCommand({ root, config }: Project, path: string, rows: SourceRow[]): Promise<void> {
  const { readyCommand, path: meant = path } = config.plan;
  if (!readyCommand || resolve(root, meant) !== resolve(root, path)) return;
  const options = { cwd: root, env: strippedEnvironment(), timeout: TIME_LIMIT_SECONDS * 1000 };
  const { stdout } = await promisify(exec)(readyCommand, options).catch((error) => {
    const cause = error.killed ? `it did not finish in ${TIME_LIMIT_SECONDS} s` : tail(redact(messageOf(error)), 1000);
    throw new UsageError(`plan.readyCommand failed: ${cause}`);
  });
  const words = stdout.split(/[\s,]+/).filter(Boolean);
  const unknown = words.filter((word) => !rows.some(({ id }) => namesRow(word, id)));
  if (unknown.length > 0)
    throw new UsageError(
      `plan.readyCommand printed ${clip(redact(listed(unknown)), 200)}, and ${path} has no such row.`,
    );

  const isReady = (id: string): boolean => words.some((word) => namesRow(word, id));
  for (const row of rows) {
    if (isReady(row.id)) row.blockers = row.blockers.filter(({ value }) => isReady(value));
    else row.withheld ??= 'plan.readyCommand did not print it';
  }
}
