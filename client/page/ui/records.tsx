import type { VNode } from 'preact';
import { address } from '../address.js';
import type { Overview, Records, Table } from '../model.js';
import { DependencyGraph, Timeline } from './charts.js';
import { useKeys } from './keys.js';
import { nameOf, Pill, Refusal, Section, Words } from './parts.js';
import { linkTo } from './route.js';
import { useLoaded } from './source.js';

const Grid = ({ title, header, rows }: Table): VNode => (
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
                {cell && <Words text={cell} />}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </Section>
);

/** A wave's figures, charts and tables: a view of its own, or `embedded` under a report's rows. */
export function WaveRecords({
  name,
  overview,
  embedded,
}: {
  name: string;
  overview: Overview;
  embedded?: boolean;
}): VNode {
  const rows = overview.rows.filter(({ wave }) => wave === name);
  // Each reading takes every history of the wave, so a large one is read less often.
  const { value: records, error } = useLoaded<Records>(address.records(name), 2000 + 60 * rows.length);
  const card = overview.waves.find((wave) => wave.name === name);
  useKeys({ u: () => location.assign(linkTo()) });
  return (
    <div class={embedded ? 'records' : 'records alone'}>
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
                  <b>{repo}</b> <Pill tone={tone}>{words}</Pill> {ids.map(nameOf).join(' → ')}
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
