import { matchesFile } from '../../base/files.js';
import type { Config } from '../../config/config.js';

const IN_TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\/|(^|\/)conftest\.py$/;
const NAMED_AS_TEST =
  /[._-](test|spec)s?\.[^/]+$|(^|\/)test_[^/]*\.py$|[a-z\d]Tests?\.(java|kt|cs|php|swift)$|(^|\/)tests?\.[cm]?[jt]s$/;

export const isTestFile = ({ review }: Config, path: string): boolean =>
  review.testFiles ? matchesFile(review.testFiles, path) : IN_TEST_FOLDER.test(path) || NAMED_AS_TEST.test(path);

const languageOf = (path: string): string => (/\.[^./]*$/.exec(path)?.[0] ?? '').replace(/^\.[cm]?[jt]sx?$/, '.js');

/** Whether a runner that found the test under its old name would find it under the new one. */
export const staysATest = (config: Config, from: string, to: string): boolean =>
  isTestFile(config, to) &&
  languageOf(from) === languageOf(to) &&
  (NAMED_AS_TEST.test(to) || !NAMED_AS_TEST.test(from));
