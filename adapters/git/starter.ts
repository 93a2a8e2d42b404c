// Starts git for the Temporal worker. Node forks to start a program, which costs a process of that size 10 ms.
import { serve } from '../processes/serve.js';
import { callGit } from './call.js';

serve(callGit);
