import { testWatch } from './journeys/watch.js';

testWatch('restarts');
