// The journeys that CI runs once, on their further forges and agents.

import { testIssuesLanding } from './journeys/issues.js';
import { testReplies } from './journeys/team.js';
import { testTelling } from './journeys/telling.js';
import { testBusyTrain, testRewrittenHistory } from './journeys/train.js';

testIssuesLanding(['github', 'merge'], ['gitea', 'squash']);
testReplies(['github', 'self']);
testBusyTrain(['gitea', 'merge', 'mended'], ['gitea', 'squash', 'stopped']);
testRewrittenHistory('gitea');
testTelling('codex');
