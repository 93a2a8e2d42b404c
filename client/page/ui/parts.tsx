// The small pieces that every view uses.

import type { ComponentChildren, VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { printable } from '../../../domain/base/text.js';
import type { Group, RowLine, Tone } from '../model.js';
import { useEvent } from './events.js';

const ICONS = {
  wave: 'M1.5 9.5c2-6 4.5-6 6.5-1.5s4.5 4.5 6.5-1.5',
  check: 'm3.5 8.5 3 3 6-7',
  cross: 'm4 4 8 8m0-8-8 8',
  dash: 'M4 8h8',
  alert: 'M8 3.5v5.5m0 3.2v.1',
  clock: 'M8 4v4l2.8 1.8',
  spin: 'M8 3a5 5 0 1 1-5 5',
  up: 'm4 10 4-4 4 4',
  down: 'm4 6 4 4 4-4',
  back: 'm10 4-4 4 4 4',
};
export type IconName = keyof typeof ICONS;

export const Icon = ({ name }: { name: IconName }): VNode => (
  <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
    <path d={ICONS[name]} />
  </svg>
);

/** An icon in a tinted circle. `label` says what the icon means, for those who cannot see it. */
export const StatusIcon = ({ icon, tone, label }: { icon: IconName; tone: Tone; label?: string }): VNode => (
  <span class={`mark ${tone}`} title={label}>
    <Icon name={icon} />
    {label && <span class="unseen">{label}: </span>}
  </span>
);

export const GROUPS: Record<Group, { title: string; icon: IconName }> = {
  'needs-you': { title: 'Needs you', icon: 'alert' },
  ready: { title: 'Ready to land', icon: 'check' },
  running: { title: 'Running', icon: 'spin' },
  waiting: { title: 'Waiting', icon: 'clock' },
  done: { title: 'Done', icon: 'check' },
};

/** The rows in the order of the list, which `j` and `k` follow. */
export const inOrder = (rows: RowLine[]): RowLine[] =>
  Object.keys(GROUPS).flatMap((group) => rows.filter((row) => row.group === group));

export const Pill = ({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode => (
  <span class={`pill ${tone}`}>{children}</span>
);

/** Text from an agent or a person. Only backticks are read, so nothing in it can become a link or markup. */
export function InlineText({ text }: { text: string }): VNode {
  const pieces = printable(text).split(/`([^`\n]+)`/);
  return (
    <span class="words">{pieces.map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</span>
  );
}

export const Paragraph = ({ text, class: kind }: { text: string; class?: string }): VNode => (
  <p class={kind}>
    <InlineText text={text} />
  </p>
);

export const Output = ({ text }: { text: string }): VNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
  <pre class="output" tabIndex={0}>
    {printable(text).trimEnd()}
  </pre>
);

/** Text of any length. Of many lines, as in a check's output, all but the first are folded. */
export function FoldedText({ text }: { text: string }): VNode {
  const [first = '', ...rest] = text.trim().split('\n');
  if (rest.length < 3)
    return (
      <div>
        <InlineText text={text.trim()} />
      </div>
    );
  return (
    <div class="passage">
      <InlineText text={first} />
      <details>
        <summary>{rest.length} more lines</summary>
        <Output text={rest.join('\n')} />
      </details>
    </div>
  );
}

export const Refusal = ({ text }: { text: string | null | undefined }): VNode | null =>
  text ? (
    <p class="notice bad" role="alert">
      <InlineText text={text} />
    </p>
  ) : null;

export const Unsaved = ({ why }: { why: string | null }): VNode => (
  <Refusal text={why && `What you have written is only in this tab, so copy it before you close that. ${why}`} />
);

interface SectionProps {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export const Section = ({ title, aside, children }: SectionProps): VNode => (
  <section class="section stack">
    <div class="section-head">
      <h2>{title}</h2>
      {aside}
    </div>
    {children}
  </section>
);

export function Copyable({ text }: { text: string }): VNode {
  const [copied, setCopied] = useState(false);
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <span class="copyable">
      <code>{printable(text)}</code>
      <button type="button" class="link" onClick={copy} onBlur={() => setCopied(false)} aria-label={`Copy ${text}`}>
        {copied ? 'Copied' : 'Copy'}
      </button>
    </span>
  );
}

interface ButtonProps {
  onClick: () => unknown;
  kind?: 'primary' | 'go' | 'danger' | 'link' | 'option' | '';
  disabled?: boolean;
  children: ComponentChildren;
}

export const Button = ({ onClick, kind = '', disabled, children }: ButtonProps): VNode => (
  <button type="button" class={kind === 'link' ? kind : `button ${kind}`} disabled={disabled} onClick={onClick}>
    {children}
  </button>
);

interface TabsProps<Name> {
  names: readonly Name[];
  chosen: Name;
  choose: (name: Name) => void;
  class?: string;
}

export const Tabs = <Name extends string>({ names, chosen, choose, class: kind = '' }: TabsProps<Name>): VNode => (
  <div class={`tabs ${kind}`}>
    {names.map((name) => (
      <button key={name} type="button" aria-pressed={name === chosen} onClick={() => choose(name)}>
        {name}
      </button>
    ))}
  </div>
);

interface ConfirmButtonProps extends ButtonProps {
  question: string;
  yes: string;
}

/**
 * A button for what cannot be undone: the first press asks, and the second acts. The question and the action are fixed
 * at the first press, whatever the page has heard since.
 */
export function ConfirmButton({ question, yes, ...button }: ConfirmButtonProps): VNode {
  const [asked, setAsked] = useState<Pick<ConfirmButtonProps, 'question' | 'onClick'> | null>(null);
  const isAsking = asked !== null;
  const confirm = (): void => {
    setAsked(null);
    asked?.onClick();
  };
  return (
    <span class={isAsking ? 'confirm asking' : 'confirm'}>
      <span role="status">{asked?.question}</span>
      <Button
        {...button}
        kind={isAsking ? '' : button.kind}
        onClick={() => setAsked(isAsking ? null : { question, onClick: button.onClick })}
      >
        {isAsking ? 'Cancel' : button.children}
      </Button>
      {isAsking && (
        <Button kind={button.kind === 'go' ? 'go' : 'danger'} onClick={confirm}>
          {yes}
        </Button>
      )}
    </span>
  );
}

/** A menu of the rarer buttons, which closes on Escape and on any click but the one that opens it. */
export function Menu({ children }: { children: ComponentChildren }): VNode {
  const menu = useRef<HTMLDetailsElement>(null);
  const close = (): void => menu.current?.removeAttribute('open');
  useEvent('click', ({ target }) => target !== menu.current?.firstChild && close());
  useEvent('keydown', ({ key }: KeyboardEvent) => key === 'Escape' && close());
  return (
    <details class="others" ref={menu}>
      <summary class="button">More</summary>
      <div class="menu">{children}</div>
    </details>
  );
}

export const shortHash = (commit: string): string => commit.slice(0, 8);
