import type { VNode } from 'preact';
import { describeReceipt } from '../../../domain/row/words.js';
import type { RowPage } from '../model.js';
import { Mark, Passage, Section, Words } from './parts.js';

const RECEIPTS = {
  done: { icon: 'check', tone: 'good' },
  waiting: { icon: 'clock', tone: 'busy' },
  refused: { icon: 'cross', tone: 'bad' },
} as const;

/** Each word of a person's, with what became of it. */
export const Asked = ({ words }: RowPage): VNode | null =>
  words.length > 0 ? (
    <Section title="What was asked of it">
      <ul class="graded asked">
        {words.map(({ id, by, via, text, receipt }) => (
          <li key={id}>
            <Mark {...RECEIPTS[receipt.is]} />
            <div>
              <Passage text={text} />
              <p class="quiet">
                {by && <Words text={`From ${by}${via === 'forge' ? ', on the forge' : ''}: `} />}
                <span class={RECEIPTS[receipt.is].tone}>
                  <Words text={describeReceipt(receipt)} />
                </span>
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  ) : null;
