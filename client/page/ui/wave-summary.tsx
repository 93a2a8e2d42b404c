import type { VNode } from 'preact';
import { count } from '../../../domain/base/text.js';
import type { Overview, WaveCard } from '../model.js';
import { linkTo } from './events.js';
import { Land } from './land.js';
import { Button, ConfirmButton, Paragraph, Refusal } from './parts.js';
import { isLive, useAction } from './requests.js';

const KINDS = { wave: '', campaign: 'Campaign ', room: 'War room ', watch: 'Watch ' };
const PROGRESS = { done: 'done', ready: 'ready', running: 'running', 'needs-you': 'for you', waiting: 'waiting' };

function Spent({ kind, cost, costUsd, budgetUsd }: WaveCard): VNode | null {
  if (!cost && budgetUsd === null) return null;
  return (
    <div class="spent">
      <p>
        <b>{cost || '$0.00'}</b>{' '}
        {budgetUsd === null ? 'spent' : `of $${budgetUsd.toFixed(2)}${kind === 'watch' ? ' a day' : ''}`}
      </p>
      {budgetUsd !== null && (
        <span class={`gauge ${costUsd >= budgetUsd * 0.9 ? 'bad' : 'quiet'}`}>
          <i style={{ width: `${Math.min(100, (100 * costUsd) / budgetUsd)}%` }} />
        </span>
      )}
    </div>
  );
}

export function WaveSummary({ wave, overview }: { wave: WaveCard; overview: Overview }): VNode {
  const { name, landable, may, unsettled } = wave;
  const { run, busy, refusal } = useAction();
  const own = new Set([name, ...overview.waves.flatMap((other) => (other.parent === name ? other.name : []))]);
  const rows = overview.rows.filter((row) => own.has(row.wave));
  const shares = Object.entries(PROGRESS)
    .map(([group, words]) => ({ group, words, amount: rows.filter((row) => row.group === group).length }))
    .filter(({ amount }) => amount > 0);
  return (
    <article class="card wave stack" aria-label={`${KINDS[wave.kind] || 'Wave '}${name}`}>
      <h3>{wave.title}</h3>
      <p class="id">{`${KINDS[wave.kind]}${name} · ${wave.headline}`}</p>
      <div class="progress">
        {shares.map(({ group, amount }) => (
          <i key={group} class={group} style={{ flexGrow: String(amount) }} />
        ))}
      </div>
      <p class="shares">
        {shares.map(({ group, amount, words }) => (
          <span key={group}>
            <i class={group} />
            {amount} {words}
          </span>
        ))}
      </p>
      <Spent {...wave} />
      <Refusal text={wave.fault} />
      {wave.remarks.map((remark) => (
        <Paragraph key={remark} class="notice" text={remark} />
      ))}
      {isLive && (
        <div class="actions">
          <Land rows={landable} busy={busy} land={(shown) => run({ action: 'land', wave: name, shown })}>
            Land {count(landable.length, 'row')}
          </Land>
          {may.close && unsettled.length > 0 && (
            <ConfirmButton
              disabled={busy}
              question={`Accept ${count(unsettled.length, 'open disclosure')} as they stand?`}
              yes="Accept all"
              onClick={() => run({ action: 'settle', wave: name, refs: unsettled, disposition: 'resolved-in-slice' })}
            >
              Settle {unsettled.length}
            </ConfirmButton>
          )}
          {may.close && (
            <Button
              kind={unsettled.length ? '' : 'primary'}
              disabled={busy}
              onClick={() => run({ action: 'close', wave: name })}
            >
              Close the wave
            </Button>
          )}
          {may.pause && (
            <Button disabled={busy} onClick={() => run({ action: 'pause', wave: name })}>
              Pause
            </Button>
          )}
          {wave.kind === 'wave' && (
            <a class="more" href={linkTo(name)}>
              Timeline
            </a>
          )}
        </div>
      )}
      <Refusal text={refusal} />
    </article>
  );
}
