// A descriptor is all that Wave knows of an adapter without loading it. It imports types alone, so that a workflow
// and the smallest program can read it. That is why its schemas are functions of a kit.
import type { z } from 'zod';
import type { SchemaKit } from './schema-kit.js';

interface Descriptor {
  /** As people know it. */
  title: string;
  /** Further variables that it reads. The Temporal worker is replaced when one of them changes. */
  environment?: RegExp;
}

/** A hosted service that Wave itself calls. Its secrets never reach an agent or a check. */
export interface ServiceDescriptor extends Descriptor {
  /** The variables that may hold its credential, each also as `NAME_CMD`. Messages name the first. */
  secrets: readonly [string, ...string[]];
  /** Credentials for it that only its own tools read. */
  otherSecrets?: readonly string[];
  /** A command of its own tools that prints a credential. */
  lookup?: string;
  forge?: ForgeTraits;
  tracker?: TrackerTraits;
}

export interface ForgeTraits {
  /** How the forge names a repository. `pattern` has no anchors, and `form` shows it to a person. */
  repoName: { pattern: RegExp; form: string };
}

interface TrackerTraits {
  /** The tracker's own keys under `store`. A forge's tracker is found by `store.apiUrl` and `store.repo`. */
  settings?(kit: SchemaKit): z.ZodRawShape;
}

/** An agent's CLI. It needs its secrets, so they are redacted but not withheld. */
export interface CliDescriptor extends Descriptor {
  secrets: readonly string[];
  /** The variable that it uses in preference to a subscription, and those that outrank it in turn. */
  billing?: { key: string; unless: readonly string[] };
  /** Looked for on PATH, unless its `command` is set. */
  program: string;
  install: string;
  /** Before a conversation's id, it continues that conversation at a terminal. */
  resume?: string;
  /** The CLI's home folder, which the sandbox replaces as the executor's home.ts says. */
  sandbox: {
    /** The variable that moves it, and where it is below the user's. */
    variable: string;
    usual: string;
    /** Within it. */
    login?: string;
    /** With `flag`, the CLI continues a conversation from the path of its file. */
    conversations?: { folder: string; flag?: string } | { database: string; variable: string };
  };
  /** For a CLI that Wave drives over the Agent Client Protocol. */
  acp?: {
    /** What to do when it asks for a login. */
    toLogIn: string;
    /** What it reports as it works. */
    spending: 'cost' | 'tokens' | 'none';
    /** Where a well-known program that is no agent has the same name: the variables that only the agent reads. */
    hasNamesake?: RegExp;
  };
  /** What `wave init` writes. Without them, the CLI picks. */
  starterModels?: { standard: string; heavy: string };
  /** The CLI's own keys under `executors.ID`, in a profile and in a wave file. Each is optional there. */
  settings(kit: SchemaKit): z.ZodRawShape;
  /** The key of its output format, and the one value that gives the events that Wave reads. */
  format?: { key: string; value: unknown };
}
