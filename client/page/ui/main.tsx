// The review page in the browser. The address's hash chooses one of three views: the list of rows (home.tsx), a wave's
// figures (records.tsx) or one row (row.tsx). Each view polls its own address through requests.ts. Text from an agent or
// a person is only ever drawn as text.

import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { rowName } from '../../../domain/base/ids.js';
import type { Overview, Tone } from '../model.js';
import { address } from '../model.js';
import { linkTo, useEvent, useRoute } from './events.js';
import { Home } from './home.js';
import { Button, Icon, InlineText, Paragraph, Refusal } from './parts.js';
import { WaveRecords } from './records.js';
import { isLive, useAction, useFetched } from './requests.js';
import { Row } from './row.js';

const TOAST_MS = 6000;

function Toast(): VNode {
  const [did, setDid] = useState<{ text: string } | null>(null);
  useEvent('did', ({ detail }: CustomEvent<string>) => setDid({ text: detail }));
  useEffect(() => {
    const timer = setTimeout(() => setDid(null), TOAST_MS);
    return () => clearTimeout(timer);
  }, [did]);
  return (
    <div id="did" role="status">
      {did && (
        <p class="toast">
          <Icon name="check" /> <InlineText text={did.text} />
        </p>
      )}
    </div>
  );
}

function NoWorker(): VNode {
  const { run, busy, refusal } = useAction();
  return (
    <>
      <div class="notice bad stale" role="alert">
        <p>No Temporal worker is running for this checkout, so nothing moves or lands. Any decision starts one.</p>
        <Button disabled={busy} onClick={() => run('worker')}>
          Start one
        </Button>
      </div>
      <Refusal text={refusal} />
    </>
  );
}

function connectionOf(overview: Overview | undefined, error: string | undefined): [string, Tone] {
  if (overview?.frozenAt) return [`As of ${overview.frozenAt}`, 'quiet'];
  if (error) return ['Not live', 'bad'];
  if (!overview) return ['Reading', 'quiet'];
  return overview.lacksWorker ? ['Stalled', 'bad'] : ['Live', 'good'];
}

function Page(): VNode {
  const { value: overview, error } = useFetched<Overview>(address.overview, 500);
  const { wave, row } = useRoute();
  const cameFrom = useRef('');
  if (wave && row) cameFrom.current = linkTo(wave, row);
  const waiting = overview
    ? overview.asks.length + overview.rows.filter(({ group }) => group === 'needs-you').length
    : 0;
  useEffect(() => {
    if (overview && !overview.frozenAt) document.title = `${waiting ? `(${waiting}) ` : ''}${overview.project} · Wave`;
  }, [waiting, overview?.project]);
  useLayoutEffect(() => void (wave && scrollTo(0, 0)), [wave, row]);

  const [connection, tone] = connectionOf(overview, error);
  const ofRow = { 'j k': 'move', u: 'all rows', ...(isLive && { t: 'tell' }) };
  const keys = row ? ofRow : wave ? { u: 'all rows' } : { 'j k': 'move', Enter: 'open' };
  return (
    <>
      <header class="bar">
        <nav aria-label="Where you are">
          <a class="brand" href={linkTo()} aria-label={`All rows of ${overview?.project ?? 'this project'}`}>
            <span class="logo">
              <Icon name="wave" />
            </span>
            <span>{overview?.project ?? 'Wave'}</span>
          </a>
          {wave && <a href={linkTo(wave)}>{wave}</a>}
          {row && <span aria-current="page">{rowName(row)}</span>}
        </nav>
        <p class="keys">
          {Object.entries(keys).map(([names, does]) => (
            <span key={names}>
              {names.split(' ').map((name) => (
                <kbd key={name}>{name}</kbd>
              ))}{' '}
              {does}
            </span>
          ))}
        </p>
        <p class={`pulse ${tone}`}>{connection}</p>
      </header>
      <main>
        <div class="warnings">
          <Refusal text={error} />
          {overview?.lacksWorker && !error && <NoWorker />}
          {overview?.warnings.map((warning) => (
            <Paragraph key={warning} class="notice person" text={warning} />
          ))}
        </div>
        {wave && row && (
          <Row key={`${wave}/${row}`} wave={wave} id={row} rows={overview?.rows ?? []} knownError={error} />
        )}
        {wave && !row && overview && <WaveRecords key={wave} name={wave} overview={overview} />}
        {!wave && overview && <Home overview={overview} cameFrom={cameFrom.current} />}
        <Toast />
      </main>
    </>
  );
}

render(<Page />, document.getElementById('page') as HTMLElement);
