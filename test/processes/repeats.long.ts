// What CI runs on one forge or agent, or with restarts, on the others and with kills.
// CI has the trains with no forge, in scenarios/queue.test.ts.

import { testIssuesLanding } from './journeys/issues.js';
import { testReplies } from './journeys/team.js';
import { testTelling } from './journeys/telling.js';
import { testBusyTrain, testRewrittenHistory } from './journeys/train.js';
import { testWatch } from './journeys/watch.js';

testIssuesLanding(['github', 'merge'], ['github', 'squash'], ['gitea', 'merge'], ['gitea', 'squash']);
testReplies(['github', 'self']);
testBusyTrain(['github', 'merge', 'mended'], ['gitea', 'merge', 'mended'], ['gitea', 'squash', 'stopped']);
testRewrittenHistory('github', 'gitea');
testTelling('codex', 'goose');
testWatch('kills');
