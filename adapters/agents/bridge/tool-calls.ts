import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type {
  PermissionOptionKind,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCallUpdate,
  ToolKind,
} from '@agentclientprotocol/sdk';
import { LRUCache } from 'lru-cache';
import { ROLES } from '../../../domain/agents/roles.js';
import { isInAny } from '../../system/untrusted-files.js';
import type { BridgeJob } from './contract.js';
import { abridged, type Printer } from './printer.js';

/** What is known of a call. Each update gives only the fields that have changed. */
interface Call {
  kind?: ToolKind;
  title?: string;
  command?: string;
  paths: string[];
  output?: string;
  isShown?: boolean;
}

const EDITING: (ToolKind | undefined)[] = ['edit', 'delete', 'move'];
const MOST_OPEN = 100;
const MOST_PATHS = 20;
const LONGEST_TITLE = 4000;
const LONGEST_OUTPUT = 2 ** 15;

function textAt(holder: unknown, key: string, limit = LONGEST_TITLE): string | undefined {
  const value = (holder as Record<string, unknown> | null | undefined)?.[key];
  return typeof value === 'string' ? abridged(value, limit) : undefined;
}

function outputOf({ content, rawOutput }: ToolCallUpdate): string | undefined {
  const texts = content?.flatMap(
    (part) => (part.type === 'content' && textAt(part.content, 'text', LONGEST_OUTPUT)) || [],
  );
  return textAt(rawOutput, 'output', LONGEST_OUTPUT) ?? (texts && abridged(texts.join('\n'), LONGEST_OUTPUT));
}

/** The path with the links among its existing folders followed. */
const realPlace = (path: string): Promise<string> =>
  realpath(path).catch(async () => join(await realPlace(dirname(path)), basename(path)));

/** Shows the agent's tool calls, and answers its requests for permission. Nobody is ever asked. */
export class ToolCalls {
  /** Why the latest request of this turn was refused, if it was. */
  refusal: string | null = null;
  private readonly open = new LRUCache<string, Call>({ max: MOST_OPEN });

  constructor(
    private readonly job: BridgeJob,
    private readonly printer: Printer,
  ) {}

  update(update: ToolCallUpdate): void {
    const call = this.merge(update);
    const isOver = update.status === 'completed' || update.status === 'failed';
    // A call may be announced before the model has written its arguments.
    if (update.status !== 'pending' || (call.kind === 'execute' ? call.command : call.paths[0])) this.show(call);
    if (!isOver) return;
    if (call.output) this.printer.show('output', call.output);
    this.open.delete(update.toolCallId);
  }

  async permit({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const call = this.merge(toolCall);
    this.show(call);
    this.refusal = await this.whyRefused(call);
    if (this.refusal) this.printer.note(`Refused: ${this.refusal}.`);
    // A permission that is given for ever would not be asked for again, so it is the last choice.
    const kinds: PermissionOptionKind[] = this.refusal ? ['reject_once'] : ['allow_once', 'allow_always'];
    const [chosen] = kinds.flatMap((kind) => options.filter((option) => option.kind === kind));
    return { outcome: chosen ? { outcome: 'selected', optionId: chosen.optionId } : { outcome: 'cancelled' } };
  }

  private async whyRefused({ kind, title = '', paths }: Call): Promise<string | null> {
    const { role, cwd, extraDirs, quirks } = this.job;
    const isNamedBy = (pattern?: string): boolean => kind !== 'execute' && !!pattern && new RegExp(pattern).test(title);
    if (isNamedBy(quirks.needsPerson)) return 'nobody is there to answer a question or approve a plan';
    if (!EDITING.includes(kind) && !isNamedBy(quirks.edits)) return null;
    if (ROLES[role].access !== 'edit') return `a ${role} may not edit files`;
    const folders = await Promise.all([cwd, ...extraDirs].map(realPlace));
    const places = await Promise.all(paths.map((path) => realPlace(resolve(cwd, path))));
    const outside = places.find((place) => !isInAny(folders, place));
    return outside ? `${outside} is outside the worktree and the scratch folder` : null;
  }

  private merge(update: ToolCallUpdate): Call {
    const known = this.open.get(update.toolCallId);
    const diffs = update.content?.filter(({ type }) => type === 'diff') ?? [];
    const paths = [...(update.locations ?? []), ...diffs, update.rawInput].flatMap(
      (part) => textAt(part, 'path') ?? [],
    );
    const call = {
      isShown: known?.isShown,
      kind: update.kind ?? known?.kind,
      title: textAt(update, 'title') ?? known?.title,
      command: textAt(update.rawInput, 'command') ?? known?.command,
      paths: [...new Set([...(known?.paths ?? []), ...paths])].slice(0, MOST_PATHS),
      // Before a call begins, its content only explains it.
      output: update.status === 'pending' ? undefined : (outputOf(update) ?? known?.output),
    };
    this.open.set(update.toolCallId, call);
    return call;
  }

  private show(call: Call): void {
    if (call.isShown) return;
    call.isShown = true;
    const { kind = 'other', title = 'A tool call', command } = call;
    const isShell = kind === 'execute' || (command !== undefined && kind === 'other');
    const label = kind === 'other' ? '' : `${kind}: `;
    this.printer.show('call', isShell ? `$ ${command ?? title}` : `${label}${title}`);
  }
}
