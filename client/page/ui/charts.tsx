import type { ComponentChildren, VNode } from 'preact';
import { rowName } from '../../../domain/base/ids.js';
import { clip, oneLine } from '../../../domain/base/text.js';
import type { DependencyLayout, Extent, RowLine, WaveRecord } from '../model.js';
import { linkTo } from './events.js';
import { Paragraph } from './parts.js';

const ROLE_COLOURS = ['#2f6bdf', '#0b7a6e', '#8450d6', '#b0560f', '#4a771a', '#0a749c', '#a8408f', '#6b6455'];
const OTHERS = { step: "Wave's own steps", person: 'waiting for a person', wait: 'waiting for a service' };
/** The share of the lane that one letter takes, at the lane's narrowest. */
const LETTER = 0.011;

const percent = (share: number): string => `${(share * 100).toFixed(3)}%`;
const placed = ({ left, width }: Extent): Record<string, string> => ({ left: percent(left), width: percent(width) });

const Scrollable = ({ children }: { children: ComponentChildren }): VNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
  <div class="scroll" tabIndex={0}>
    {children}
  </div>
);

export function Timeline({ wave, timeline: { tracks, ticks, pauses, roles }, criticalPath }: WaveRecord): VNode {
  const kinds = new Set(tracks.flatMap(({ bars }) => bars.map(({ kind }) => kind)));
  if (!kinds.size) return <p class="quiet">No row has started.</p>;
  const colourOf = (role: string): string => ROLE_COLOURS[roles.indexOf(role) % ROLE_COLOURS.length] ?? '';
  return (
    <>
      <Scrollable>
        <div class="timeline">
          <div class="axis">
            {ticks.map(({ left, label }) => (
              <div key={left} class="tick" style={{ left: percent(left) }}>
                {label}
              </div>
            ))}
            {pauses.map((pause) => (
              <div key={pause.left} class="pause" style={placed(pause)}>
                {pause.label}
              </div>
            ))}
          </div>
          {tracks.map(({ id, title, bars }) => (
            <div key={id} class={criticalPath.includes(id) ? 'track critical' : 'track'}>
              <a class="name" href={linkTo(wave, id)} title={title}>
                <b>{rowName(id)}</b> {title}
              </a>
              <div class="lane">
                {bars.map((bar) => (
                  <div
                    key={bar.left}
                    class={`span of-${bar.kind}`}
                    title={bar.title}
                    style={{ ...placed(bar), ...(bar.kind === 'agent' && { background: colourOf(bar.label) }) }}
                  >
                    {bar.width > LETTER * (bar.label.length + 1) && bar.label}
                  </div>
                ))}
              </div>
            </div>
          ))}
        </div>
      </Scrollable>
      <p class="legend">
        {roles.map((role) => (
          <span key={role}>
            <i style={{ background: colourOf(role) }} />
            {role}
          </span>
        ))}
        {Object.entries(OTHERS).map(
          ([kind, words]) =>
            kinds.has(kind) && (
              <span key={kind}>
                <i class={`of-${kind}`} />
                {words}
              </span>
            ),
        )}
        {criticalPath.length > 0 && (
          <span>
            Critical path: <b>{criticalPath.map(rowName).join(' → ')}</b>
          </span>
        )}
      </p>
    </>
  );
}

interface GraphProps {
  graph: DependencyLayout;
  criticalPath: string[];
  rows: RowLine[];
}

export function DependencyGraph({ graph, criticalPath, rows }: GraphProps): VNode {
  const { box } = graph;
  return (
    <>
      <Scrollable>
        <svg class="graph" width={graph.width} height={graph.height} role="img" aria-label="Which row waits on which">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0,0 8,4 0,8z" />
          </marker>
          {graph.edges.map(({ path, critical, overlap }) => (
            <path
              key={path}
              class={`edge${critical ? ' critical' : ''}${overlap ? ' overlap' : ''}`}
              d={path}
              marker-end="url(#arrow)"
            />
          ))}
          {graph.boxes.map(({ id, x, y }) => {
            const row = rows.find((other) => other.id === id);
            return (
              <g key={id} class={criticalPath.includes(id) ? 'critical' : ''} transform={`translate(${x} ${y})`}>
                <title>{row?.title}</title>
                <rect width={box.width} height={box.height} rx="8" />
                <text x="12" y="19" font-weight="700">
                  {clip(rowName(id), 14)}
                </text>
                <text x={box.width - 12} y="19" text-anchor="end" class={row?.tone}>
                  {row?.label}
                </text>
                <text x="12" y="36" class="quiet">
                  {clip(oneLine(row?.title ?? ''), 25)}
                </text>
              </g>
            );
          })}
        </svg>
      </Scrollable>
      {graph.notes.map((note) => (
        <Paragraph key={note} class="quiet" text={note} />
      ))}
    </>
  );
}
