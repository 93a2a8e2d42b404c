import type { Settings } from '../../task/settings.js';
import type { SeriesIdentity, SeriesInput } from '../state.js';

export interface RoomRole {
  id: string;
  description: string;
}

/** A room's files, as they were when the run began. */
export interface WarRoom {
  name: string;
  brief: string;
  /** The principles for every agent, from DNA.md. */
  dna: string;
  /** The post-mortems of earlier runs. */
  lessons: string;
  /** The number of this run, counting from 1. */
  session: number;
  layers: RoomRole[][];
  maxDecisions: number;
}

export interface RoomInput extends SeriesInput {
  room: WarRoom;
  settings: Settings;
}

export const roomFolder = (room: string): string => `war-rooms/${room}`;

/** The branch that holds the room's work until its last wave delivers it. */
export const roomBranch = ({ name }: SeriesIdentity): string => `war-room/${name}`;
