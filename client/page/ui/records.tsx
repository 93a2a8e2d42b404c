import type { VNode } from 'preact';
import { rowName } from '../../../domain/base/ids.js';
import type { Overview, RecordTable, WaveRecord } from '../model.js';
import { address } from '../model.js';
import { DependencyGraph, Timeline } from './charts.js';
import { linkTo, useKeys } from './events.js';
import { InlineText, Pill, Refusal, Section } from './parts.js';
import { useFetched } from './requests.js';

const Grid = ({ title, header, rows }: RecordTable): VNode => (
  <Section title={title}>
    <table class="grid">
      <thead>
        <tr>
          {header.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, index) => (
          <tr key={index}>
            {cells.map((cell, column) => (
              <td key={header[column]} data-name={header[column]} class={cell.length > 24 ? 'long' : ''}>
                {cell && <InlineText text={cell} />}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </Section>
);

interface Props {
  name: string;
  overview: Overview;
  embedded?: boolean;
}

/** A wave's figures, charts and tables: a view of its own, or `embedded` under a report's rows. */
export function WaveRecords({ name, overview, embedded }: Props): VNode {
  const rows = overview.rows.filter(({ wave }) => wave === name);
  // Each reading takes every history of the wave, so a large one is read less often.
  const { value: records, error } = useFetched<WaveRecord>(address.records(name), 2000 + 60 * rows.length);
  const card = overview.waves.find((wave) => wave.name === name);
  useKeys({ u: () => location.assign(linkTo()) });
  return (
    <div class={embedded ? 'records stack' : 'records stack alone'}>
      {!embedded && (
        <div>
          <h1>{card?.title ?? name}</h1>
          <p class="quiet">{card?.headline}</p>
        </div>
      )}
      <Refusal text={error} />
      {!records && !error && <p class="empty">Reading the wave's history…</p>}
      {records && (
        <>
          <dl class="figures">
            {Object.entries(records.figures).map(([figure, value]) => (
              <div key={figure} class="card">
                <dt>{figure}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
          <Section title="Timeline">
            <Timeline {...records} />
          </Section>
          {records.graph && (
            <Section title="Dependencies">
              <DependencyGraph graph={records.graph} criticalPath={records.criticalPath} rows={rows} />
            </Section>
          )}
          {records.trains.length > 0 && (
            <Section title="Landing order">
              {records.trains.map(({ repo, words, tone, rows: ids }) => (
                <p key={repo}>
                  <b>{repo}</b> <Pill tone={tone}>{words}</Pill> {ids.map(rowName).join(' → ')}
                </p>
              ))}
            </Section>
          )}
          {records.tables.map((table) => (
            <Grid key={table.title} {...table} />
          ))}
        </>
      )}
    </div>
  );
}
