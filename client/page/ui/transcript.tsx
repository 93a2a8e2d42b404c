import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { count } from '../../../domain/base/text.js';
import type { LogView, RowPage } from '../model.js';
import { address } from '../model.js';
import { Pill, Refusal } from './parts.js';
import { useFetched } from './requests.js';

function Lines({ lines, omitted, running }: LogView): VNode {
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines]);
  const note = ({ currentTarget: { scrollTop, scrollHeight, clientHeight } }: { currentTarget: HTMLElement }): void => {
    follows.current = scrollHeight - scrollTop - clientHeight < 40;
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <pre class="log" ref={box} tabIndex={0} onScroll={note}>
      {omitted > 0 && <span class="quiet">{`${count(omitted, 'earlier line')}: see wave logs\n`}</span>}
      {lines.length === 0 && <span class="quiet">{running ? 'It has said nothing yet.' : 'It printed nothing.'}</span>}
      {lines.map((line, index) => (
        // Indented lines are a tool's output.
        <span key={omitted + index} class={/^\s/.test(line) ? 'quiet' : ''}>{`${line}\n`}</span>
      ))}
    </pre>
  );
}

export function Transcript({ row, tabs }: { row: RowPage; tabs: ComponentChildren }): VNode {
  const { value: logs, error } = useFetched<LogView[]>(
    address.transcripts(row.wave, row.id),
    row.line.group === 'running' ? 1000 : 0,
  );
  return (
    <>
      <div class="toolbar">{tabs}</div>
      <Refusal text={error} />
      {logs?.map((log, index) => (
        <details key={index} class="card run" open={index === logs.length - 1}>
          <summary>
            {log.title} {log.running && <Pill tone="busy">Running</Pill>}
          </summary>
          <Lines {...log} />
        </details>
      ))}
    </>
  );
}
