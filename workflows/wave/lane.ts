import { type ChildWorkflowHandle, proxyLocalActivities, startChild } from '@temporalio/workflow';
import type { Activities } from '../../activities/types.js';
import { laneId } from '../../domain/base/ids.js';
import type { WaveIdentity } from '../../domain/wave/input.js';
import { activitiesOn, idling } from '../common/activities.js';
import { untilDone } from '../common/carry.js';
import { isAlreadyStarted } from '../common/family.js';
import { lock, unlockSignal } from '../common/lock.js';

const { laneHolder } = proxyLocalActivities<Activities>({ startToCloseTimeout: '10s' });

/** A wave's claim to its lane. The lock is a child of the wave, so Temporal frees the lane if the wave ends. */
export class LaneLock {
  private lock: ChildWorkflowHandle<typeof lock> | null = null;
  private watching = false;
  private readonly id: string;

  constructor(
    private readonly wave: WaveIdentity,
    private readonly onFree: () => void,
  ) {
    this.id = laneId(wave.project, wave.lane);
  }

  /** Takes the lane. If another wave holds it, returns false, and calls `onFree` once that wave lets go. */
  async take(): Promise<boolean> {
    if (this.lock) return true;
    if (this.watching) return false;
    const holder = await this.holder();
    if (holder !== null && holder !== this.wave.name) return this.wait();
    try {
      this.lock = await startChild(lock, { workflowId: this.id, staticSummary: `Held by wave ${this.wave.name}` });
      return true;
    } catch (error) {
      if (!isAlreadyStarted(error)) throw error;
      return this.wait();
    }
  }

  /** Whether an earlier run of this wave held the lane. The new run must then take the lane, if only to release it. */
  async isKeptForIt(): Promise<boolean> {
    return (await this.holder()) === this.wave.name;
  }

  private holder(): Promise<string | null> {
    return untilDone(() => laneHolder(this.wave.lane));
  }

  private wait(): false {
    void this.watch();
    return false;
  }

  async release(): Promise<void> {
    const held = this.lock;
    this.lock = null;
    // The signal fails only if someone has already ended the lock.
    await Promise.allSettled([held?.signal(unlockSignal), held?.result()]);
  }

  private async watch(): Promise<void> {
    this.watching = true;
    await Promise.allSettled([
      activitiesOn(null, 'Wait for the lane', idling(15)).awaitLane(this.wave.lane, this.wave.name),
    ]);
    this.watching = false;
    this.onFree();
  }
}
