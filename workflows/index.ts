export { lock } from './common/lock.js';
export { queue } from './landing/queue.js';
export { row } from './row/row.js';
export { campaign } from './series/campaign.js';
export { room } from './series/room.js';
export { watch } from './series/watch.js';
export { tickets } from './wave/tickets.js';
export { wave } from './wave/wave.js';
