import { testReplies } from './journeys/team.js';

testReplies(['gitea', 'colleague']);
