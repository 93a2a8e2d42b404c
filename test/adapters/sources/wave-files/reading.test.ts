import { describe, expect, test } from 'vitest';
import { chooseAgents } from '../../../../domain/agents/choice.js';
import { isWaveFile } from '../../../../domain/sources/wave-file/read.js';
import { planOf } from '../../../support/waves.js';
import { agent, FILE, faultsOf, readWave, rolePrompt } from './support.js';

const MATRIX = 'docs/plans/component-cutover-matrix.json';
const files = {
  [MATRIX]: {
    levels: ['planned', 'landed', 'live'],
    components: { cart: { currentLevel: 'planned', promotions: [{ wave: 3, target: 'landed' }] } },
  },
  'docs/agents/wave-cont-qa-role.md': rolePrompt('Judge it.'),
  'docs/agents/wave-design-role.md': rolePrompt('Draw it.'),
};
const CONTRACT = ['completion: integrated', 'durability: none', 'proof: unit', 'doc-impact: shared-plan'];
const TOP = '# Wave 3 - Cart\n\n**Commit message**: `Add the cart`\n\n## Component promotions\n\n- cart: landed\n\n';
const WAVE = [
  `${TOP}## Background\n\nPrices are in cents.\n\n`,
  agent('Q1', { 'Role prompts': ['docs/agents/wave-cont-qa-role.md'] }, []),
  agent('A9'),
  agent(
    'A1',
    {
      Executor: ['id: claude', 'budget.minutes: 5', 'claude.allowed_tools: Read, Bash(git add, git commit)'],
      Components: ['cart'],
      Capabilities: ['pricing'],
      'Exit contract': CONTRACT,
      Deliverables: ['src/__init__.py'],
      'Proof artifacts': ['path: src/run.json | kind: log | required-for: landed', 'path: src/b | required-for: live'],
      Hints: ['Round half up'],
    },
    ['src/', '.tmp/status.json'],
  ),
  agent('A0', {}, ['src/total.js']),
  agent('D1', { 'Role prompts': ['docs/agents/wave-design-role.md'] }),
  agent('A8'),
].join('');

test('a wave file gives rows in the order of their stages, and one delivery', async () => {
  const { plan, rows } = await readWave(WAVE, { files });

  expect(plan.source).toEqual({ kind: 'wave-file', path: FILE, lane: 'main', number: 3 });
  expect(plan.rows.map(({ id, part, waitsOn, overlaps }) => [id, part?.role, `${waitsOn}`, `${overlaps}`])).toEqual([
    ['D1', 'design', '', ''],
    ['A1', 'implementer', 'D1', ''],
    // Another agent has the evaluator's role prompt, so this id means nothing.
    ['A0', 'implementer', 'D1', 'A1'],
    ['A8', 'integration', 'D1,A1,A0', ''],
    ['A9', 'documentation', 'D1,A1,A0,A8', ''],
    ['Q1', 'evaluator', 'D1,A1,A0,A8,A9', ''],
    ['PR', 'delivery', 'D1,A1,A0,A8,A9,Q1', ''],
  ]);
  const promotions = [{ component: 'cart', level: 'landed' }];
  expect(rows.A1.part).toEqual({
    role: 'implementer',
    contract: { completion: 'integrated', durability: 'none', proof: 'unit', docImpact: 'shared-plan' },
    components: ['cart'],
    promotions,
    capabilities: ['pricing'],
    deliverables: ['src/__init__.py', 'src/run.json'],
  });
  expect(rows.A1.agent).toMatchObject({ minutes: 5, claude: { allowedTools: ['Read', 'Bash(git add, git commit)'] } });
  expect(rows.A9).toMatchObject({ files: ['A9.txt', MATRIX], part: { matrix: { path: MATRIX, promotions } } });
  expect(rows.Q1.files).toEqual(['docs/plans/waves/reviews/wave-3-Q1.md']);
  expect(rows.PR).toMatchObject({ title: 'Add the cart', files: ['**'] });
  expect(plan.texts.Q1.body).toMatch(/^Judge it\.\n\nDo Q1\.\n.*Prices are in cents\.$/s);
  expect(plan.texts.A1.body).toContain('### Hints\n\n- Round half up');
  expect(plan.texts.A1.criteria[1]).toContain('completion integrated, durability none');
  expect(plan.failures).toEqual([]);
  expect(JSON.stringify([plan.conflicts, plan.gates])).not.toContain('"PR"');
});

test.each<[string, (text: string) => string]>([
  ['Windows line ends and a byte-order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['spaces at the ends of lines', (text) => text.replaceAll('\n', ' \n')],
  ['colour codes', (text) => text.replace(/^#.*/gm, '\u001b[1m$&\u001b[0m')],
  ['stars for bullets', (text) => text.replace(/^- /gm, '* ')],
  ['pasted bullets and no-break spaces', (text) => text.replace(/^- /gm, '• ').replaceAll(': ', ':\u00a0')],
  ['no blank lines', (text) => text.replace(/\n+/g, '\n')],
  ['headings in capitals', (text) => text.replace(/^###.*/gm, (line) => line.toUpperCase())],
  ['bold keys, and values in backticks', (text) => text.replace(/^- (id|cart|proof): (.*)/gm, '- **$1**: `$2`')],
  ['prose between bullets', (text) => text.replace(/^- (proof|cart|src\/__)/gm, '\nThis one matters.\n\n- $1')],
  ['settings with no dash', (text) => text.replace(/^- (id|budget|completion|durability|proof|doc-)/gm, '$1')],
  ['Windows paths and notes', (text) => text.replace('- src/total.js', '- `src\\total.js` (new)')],
  ['a label after the files', (text) => text.replace('- src/total.js', '- src/total.js\n\nNotes:\n- be brief')],
  ['tildes for fences', (text) => text.replaceAll('```', '~~~')],
  ['the colon inside the bold', (text) => text.replace('**Commit message**:', '**Commit message:**')],
])('it reads the same with %s', async (_, retype) => {
  expect((await readWave(retype(WAVE), { files })).plan.rows).toEqual((await readWave(WAVE, { files })).plan.rows);
});

test('every fault is named at once, with its line', async () => {
  const text = [
    TOP.replace('landed', 'live'),
    agent('A1', {
      Executor: ['id: other', 'claude.max_turn: 3', 'codex.search: maybe', 'claude.hooks_json: {a}', 'profile: fast'],
      'Exit contract': ['completion: done', 'proof: unit', 'doc-impact: none'],
      Deliverables: ['other.txt'],
      'Role prompts': ['../secret.md', 'docs/agents/gone.md'],
    }),
    agent('A2', { Components: ['till'] }, []),
    agent('A3', {}, ['../up.txt']),
    agent('pr'),
    '## Agent A3: Again\n',
  ].join('');
  const starts = [
    '7: no agent owns cart',
    '7: it promotes cart to live, but docs/plans/component-cutover-matrix.json has landed for wave 3',
    '11: there is no profile "fast"',
    '11: this section gives agent A1 "other". Use claude, codex,',
    '14: "claude.max_turn" is not an executor key. Did you mean "claude.max_turns"?',
    '15: codex.search must be true or false',
    '16: claude.hooks_json must be a JSON object',
    '19: this exit contract has no durability',
    '21: "done" is no level of completion',
    '27: agent A1 must deliver other.txt, but does not own it',
    '31: the role prompt ../secret.md cannot be used: it lies outside the repository',
    '32: the role prompt docs/agents/gone.md cannot be used: there is no such file',
    '43: row A2 owns no files',
    '47: agent A2 owns till, which is not under "## Component promotions"',
    '63: row A3 lists "../up.txt", which lies outside',
    '66: the id pr is kept',
    '77: agent A3 has no "### Prompt"',
    '77: agent A3 is here twice, also on line 55',
  ];
  expect(await faultsOf(text, { files })).toEqual(starts.map((start) => expect.stringContaining(start)));
});

test.each([
  ['a fence that swallows the next agent', agent('A1').replace(/```\n\n$/, '') + agent('A2'), 'fence is not closed'],
  ['a heading that names no agent', agent('A1') + agent('A2').replace('Agent', 'Agnet'), 'belongs to no agent'],
  ['a section given twice', `${agent('A1')}### Prompt\n`, 'this section is here twice'],
  ['a table of settings', `${agent('A1')}### Executor\n\n| id |\n|---|\n| codex |\n`, 'reads only bullets'],
  ['no agent', '# Wave 3\n', 'it has no agent'],
  ['an unknown bundle', agent('A1', { Context7: ['bundle: web'] }), 'has no bundle "web"'],
  ['a promotion and no matrix', TOP + agent('A1', { Components: ['cart'] }), 'there is no such file'],
])('it refuses %s', async (_, text, cause) => {
  expect((await faultsOf(text)).join('\n')).toContain(cause);
});

test('it refuses a promotion that only the matrix has, a name with no number, and narrowing', async () => {
  expect(await faultsOf(agent('A1'), { files })).toEqual([expect.stringContaining('plans "- cart: landed" for it')]);
  expect(await faultsOf(agent('A1'), { path: 'next.md' })).toEqual([expect.stringContaining('must give its number')]);
  await expect(readWave(agent('A1'), { limit: 1 })).rejects.toThrow('runs whole');
  await expect(readWave(agent('A1'), { executor: 'x' })).rejects.toThrow('--executor names "x"');
});

test('the matrix may hold comments and keys of its own, and a fault in it is given with its line', async () => {
  const matrix = (levels) => ({ [MATRIX]: `{\n// ours\n"title": "x",\n"levels": ${levels},\n"components": {},\n}` });
  expect(await faultsOf(agent('A1'), { files: matrix('["a"]') })).toEqual([]);
  expect(await faultsOf(agent('A1'), { files: matrix('"a"') })).toEqual([
    '4: "levels" must be a list in [ ], not "a".',
  ]);
});

test('a plan document stays one, whatever its name and headings', () => {
  expect(isWaveFile('wave-1.md', `${planOf({ W1: {} })}\n## Agent notes: be brief\n`)).toBe(false);
});

test('each validation rule holds from its wave on, and a lane can put it off', async () => {
  const rules = ['DocumentationSteward', 'IntegrationSteward', 'Context7Declarations', 'ComponentPromotions'];
  const from = (wave: number) =>
    Object.fromEntries([...rules, 'ExitContracts', 'AgentComponents'].map((rule) => [`require${rule}FromWave`, wave]));
  const validation = { ...from(3), requiredPromptReferences: ['GUIDE.md'] };
  const named = (await faultsOf(agent('A1'), { config: { validation } })).map(
    (text) => /validation\.(\w+)/.exec(text)[1],
  );
  expect(new Set(named)).toEqual(new Set(Object.keys(validation)));

  const lanes = { main: { validation: { ...from(4), requiredPromptReferences: [] } } };
  expect(await faultsOf(agent('A1'), { config: { validation, lanes } })).toEqual([]);

  const config = { validation: { requireDocumentationStewardFromWave: 0 }, sharedPlanDocs: ['A1.txt'] };
  expect(await faultsOf(agent('A1') + agent('A9'), { config })).toEqual([
    '9: only A9 may own A1.txt (sharedPlanDocs).',
    '12: agent A9 must own A1.txt (sharedPlanDocs).',
  ]);
});

test.each([
  ['docs/web/plans/waves/wave-1.md', {}, 'web'],
  ['ops/wave-1.md', { lanes: { ops: { wavesDir: './ops/' } } }, 'ops'],
  ['docs/plans/waves/wave-1.md', { defaultLane: 'core' }, 'core'],
])('%s is in its lane', async (path, config, lane) => {
  expect((await readWave(agent('A1'), { path, config })).plan.source).toMatchObject({ lane, number: 1 });
});

describe('executors', () => {
  const here = { command: process.execPath };
  const executors = {
    default: 'codex',
    claude: here,
    codex: here,
    opencode: { command: 'not-installed' },
    profiles: { Deep: { id: 'claude', model: 'opus', budget: { turns: 9 }, claude: { allowedTools: 'Read' } } },
  };
  const runtimePolicy = {
    runtimeMixTargets: { claude: 3, codex: 3 },
    defaultExecutorByRole: { 'cont-qa': 'claude' },
    fallbackExecutorOrder: ['opencode', 'claude', 'codex'],
  };
  const config = { executors, lanes: { main: { runtimePolicy, executors: { claude: { effort: 'low' } } } } };
  const deep = agent('A1', { Executor: ['profile: deep', 'claude.allowed_tools: Grep', 'retry-policy: sticky'] });
  const text = deep + agent('A2') + agent('A3') + agent('A0');

  test('an agent of executors.acp is named like any other', async () => {
    const acp = { mine: { command: [process.execPath] } };
    const named = agent('A1', { Executor: ['id: Mine'] }) + agent('A2', { Executor: ['fallbacks: mine, kiro'] });
    const { plan } = await readWave(named, { config: { executors: { ...executors, acp } } });
    expect(plan.rows.slice(0, 2).map(({ agent }) => [agent.executor, ...agent.fallbacks])).toEqual([
      ['mine'],
      ['codex', 'mine'],
    ]);
  });

  test('fallbacks are installed ones, within the room that the runtime mix leaves', async () => {
    const { plan } = await readWave(text, { config });
    expect(plan.rows.map(({ id, agent }) => [id, agent?.executor, ...(agent?.fallbacks ?? [])].join(' '))).toEqual([
      'A1 claude',
      'A2 codex claude',
      'A3 codex',
      'A0 claude codex',
      'PR claude',
    ]);
    expect(await faultsOf(text, { config, executor: 'claude' })).toEqual([
      expect.stringContaining('A1, A2, A3 and A0 would run on claude, and lane main allows 3 agents'),
    ]);
  });

  test("a Reviewer gets the lane's keys, and none of the row's", async () => {
    const { project, rows } = await readWave(text, { config });
    const choose = (role, row, flags = {}, more = {}) =>
      chooseAgents({
        config: { ...project.config, executors: { ...project.config.executors, ...more } },
        role,
        row,
        flags,
      });
    const opus = { executor: 'claude', model: 'opus', profile: 'Deep' };

    expect(choose('implementer', rows.A1)).toEqual([
      { ...opus, turns: 9, claude: { effort: 'low', allowedTools: ['Read', 'Grep'] } },
    ]);
    expect(choose('reviewer', rows.A1)).toEqual([{ ...opus, claude: { effort: 'low' } }]);
    expect(choose('reviewer', rows.A1, {}, { reviewer: 'codex' })).toMatchObject([{ executor: 'codex', model: null }]);
    expect(choose('implementer', rows.A3)).toEqual([{ executor: 'codex', model: null }]);
    expect(choose('implementer', rows.A2, { executor: 'local' })).toEqual([{ executor: 'local', model: null }]);
  });
});
