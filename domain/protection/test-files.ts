import type { Config } from '../config.js';
import { matchesFile } from '../plan/files.js';

const USUAL =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\/|[._-](test|spec)s?\.[^/]+$|(^|\/)(test_[^/]*|conftest)\.py$|[a-z\d]Tests?\.(java|kt|cs|php|swift)$|(^|\/)tests?\.[cm]?[jt]s$/;

export const isTestFile = ({ review }: Config, path: string): boolean =>
  review.testFiles ? matchesFile(review.testFiles, path) : USUAL.test(path);
