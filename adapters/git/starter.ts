// A small process that starts git for the Temporal worker, which is so large that each fork costs it 10 ms.
import { serve } from '../processes/serve.js';
import { callGit } from './call.js';

serve(callGit);
