import type { VNode } from 'preact';
import { address, type PictureData, type RowPage } from '../model.js';
import { InlineText, Pill } from './parts.js';
import { useFetched } from './requests.js';

function Picture({ row, picture }: { row: RowPage; picture: RowPage['pictures'][number] }): VNode {
  const { name, file, by, maker } = picture;
  const { value, error } = useFetched<PictureData>(address.picture(row.wave, row.id, file));
  return (
    <figure class="card picture">
      <figcaption>
        <Pill tone={by === 'check' ? 'good' : 'person'}>{by === 'check' ? 'From a check' : 'From the Worker'}</Pill>
        <b>{name}</b>
        <span class="quiet">
          <InlineText text={maker} />
        </span>
      </figcaption>
      {value?.source && <img src={value.source} alt={name} />}
      {(error || value?.source === null) && <p class="quiet">{error ?? 'This page does not have the picture.'}</p>}
    </figure>
  );
}

/** What the checks and the Worker have left as proof. Pictures need the wide column, so they stand above the diff. */
export const Pictures = ({ row }: { row: RowPage }): VNode => (
  <>
    {row.pictures.map((picture) => (
      <Picture key={picture.file} row={row} picture={picture} />
    ))}
  </>
);
