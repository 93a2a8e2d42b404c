import { expect, test } from 'vitest';
import { FAKES } from './fakes.js';
import { eventually, settingsOf, stageWave } from './stage.js';

const GATE = 'public-api-approval-required';

test('on a forge with no drafts, no commit that changes the public API reaches a PR before it is approved', async () => {
  const opened = [];
  const activities = {
    makeDraft: () => false,
    readRemarks: () => ({ remarks: [], standing: [] }),
    openPullRequest(request) {
      if (request.awaitsApproval) return null;
      opened.push([request.job.ref.row, request.head]);
      return FAKES.openPullRequest(request);
    },
  };
  const rows = { API: { risk: 'public-API-change' }, USER: { waitsOn: ['API'] }, OTHER: {} };
  const wave = await stageWave(rows, { activities, settings: settingsOf({ forge: true }) });
  const api = async () => (await wave.status()).rows[0];
  const ofApi = () => opened.filter(([row]) => row === 'API').map(([, head]) => head);
  expect(await wave.settled()).toEqual({ API: GATE, USER: 'planned', OTHER: 'pr-created' });
  expect(await api()).toMatchObject({ pr: null, stop: { question: expect.stringContaining('no drafts') } });

  await wave.decide('API', 'approve');
  await eventually(() => opened.length === 3);
  expect(await wave.settled()).toEqual({ API: 'pr-created', USER: 'pr-created', OTHER: 'pr-created' });
  const first = (await api()).head;

  await wave.decide('API', 'tell', { text: 'Rename it' });
  await eventually(async () => (await api()).stop);
  expect([(await wave.settled()).API, ofApi()]).toEqual([GATE, [first]]);
  await wave.decide('API', 'approve');
  await eventually(() => ofApi().length > 1);
  expect(ofApi().slice(0, 2)).toEqual([first, (await api()).head]);
});
