import type { VNode } from 'preact';
import { memo } from 'preact/compat';
import { useLayoutEffect, useState } from 'preact/hooks';
import { rowName } from '../../../domain/base/ids.js';
import { count } from '../../../domain/base/text.js';
import { type Group, type Overview, questionKey, type RowLine } from '../model.js';
import { linkTo, useKeys } from './events.js';
import { GROUPS, InlineText, Paragraph, Pill, StatusIcon } from './parts.js';
import { WaveRecords } from './records.js';
import { isLive } from './requests.js';
import { WaveQuestionItem } from './wave-question.js';
import { WaveSummary } from './wave-summary.js';

/** With more rows than this, there is a box to find one. */
const FEW_ROWS = 12;

const Line = memo(({ showsWave, ...row }: RowLine & { showsWave: boolean }) => (
  <li>
    <a class="line" href={linkTo(row.wave, row.id)}>
      <StatusIcon
        icon={row.group === 'done' && row.tone === 'quiet' ? 'dash' : GROUPS[row.group].icon}
        tone={row.tone}
      />
      <span class="line-text stack">
        <span class="line-title">
          <span class="id">{rowName(row.id)}</span> {row.title}
        </span>
        <span class="line-words">
          <InlineText text={row.words} />
        </span>
      </span>
      <span class="line-facts">
        {row.hasDraft && <span class="person">unsent draft</span>}
        {row.unsettled > 0 && <span>{row.unsettled} to settle</span>}
        {showsWave && <span>{row.wave}</span>}
        {row.cost && <span>{row.cost}</span>}
        {(row.group === 'needs-you' ||
          row.group === 'done' ||
          row.tone === 'person' ||
          row.label === 'Nothing to do') && <Pill tone={row.tone}>{row.label}</Pill>}
      </span>
    </a>
  </li>
));

const lines = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>('a.line')];

function move(step: number): void {
  const all = lines();
  const at = all.indexOf(document.activeElement as HTMLElement);
  all[at < 0 ? 0 : at + step]?.focus();
}

function titleOf({ rows, asks, waves }: Overview): string {
  const amount = (group: Group): number => rows.filter((row) => row.group === group).length;
  const waiting = amount('needs-you') + asks.length;
  if (!waves.length) return 'No wave is open';
  if (waiting) return `${count(waiting, 'thing')} ${waiting === 1 ? 'needs' : 'need'} you`;
  if (amount('running')) return 'Nothing needs you';
  if (amount('ready')) return `${count(amount('ready'), 'row is', 'rows are')} ready to land`;
  return amount('waiting') ? 'Nothing needs you' : 'All done';
}

export function Home({ overview, cameFrom }: { overview: Overview; cameFrom: string }): VNode {
  const [search, setSearch] = useState('');
  useKeys({ j: () => move(1), k: () => move(-1), '/': () => document.getElementById('search')?.focus() });
  useLayoutEffect(
    () =>
      lines()
        .find((line) => line.getAttribute('href') === cameFrom)
        ?.focus(),
    [],
  );
  const wanted = search.trim().toLowerCase();
  const rows = overview.rows.filter((row) =>
    `${row.wave} ${rowName(row.id)} ${row.title}`.toLowerCase().includes(wanted),
  );
  // A campaign's own card counts the waves that it has left behind.
  const cards = overview.waves.filter(
    ({ ended, fault, parent }) => !ended || fault || !overview.waves.some(({ name }) => name === parent),
  );
  const showsWave = overview.waves.length > 1;
  return (
    <div class="home">
      <div class="home-head">
        <h1>{titleOf(overview)}</h1>
        {overview.rows.length > FEW_ROWS && (
          <input
            id="search"
            type="search"
            aria-label="Find a row"
            placeholder="Find a row"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        )}
      </div>
      <div class="groups stack">
        {overview.waves.length === 0 && (
          <Paragraph
            class="empty"
            text="Start one with `wave start PLAN.md`, and it shows here. `wave open NAME` shows one that is closed."
          />
        )}
        {wanted && rows.length === 0 && <p class="empty">No row has that in its name or title.</p>}
        {Object.entries(GROUPS).map(([group, { title }]) => {
          const own = rows.filter((row) => row.group === group);
          const asks = group === 'needs-you' ? overview.asks : [];
          return (
            own.length + asks.length > 0 && (
              <section key={group} class={`group stack ${group}`} aria-label={title}>
                <h2>
                  {title} <span class="amount">{own.length + asks.length}</span>
                </h2>
                <ul class="card">
                  {asks.map((ask) => (
                    <WaveQuestionItem key={`${ask.wave}/${questionKey(ask)}`} ask={ask} />
                  ))}
                  {own.map((row) => (
                    <Line key={`${row.wave}/${row.id}`} {...row} showsWave={showsWave} />
                  ))}
                </ul>
              </section>
            )
          );
        })}
      </div>
      {overview.waves.length > 0 && (
        <section class="waves group stack" aria-label="Waves">
          <h2>{showsWave ? 'Waves' : 'Wave'}</h2>
          {cards.map((wave) => (
            <WaveSummary key={wave.name} wave={wave} overview={overview} />
          ))}
        </section>
      )}
      {!isLive && overview.waves.map(({ name }) => <WaveRecords key={name} name={name} overview={overview} embedded />)}
    </div>
  );
}
