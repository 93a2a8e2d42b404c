export const ROLE_DESCRIPTIONS: Record<string, string> = {
  RESEARCH:
    'Find out what exists already, who the users are and what they do today. Keep what you verified apart from what you assume.',
  PM: 'Say who it is for and which problem it solves. Draw the line around the first release, and name what is left out.',
  ARCH: 'Choose the parts, the data and the boundaries between them. For each choice, name the one that you rejected and why.',
  UX: 'Walk through each main task as a user meets it, with the empty, slow and failing cases.',
  FINANCE: 'Work out what it costs to build and to run, what it earns or saves, and which figure matters most.',
  DEV: 'Turn the design into steps that can each be built and tested alone. Point out what is harder than it looks.',
  SEC: 'List what is worth stealing or breaking, who could reach it, and the least that must be done about each.',
  LEGAL: 'Name the licences, personal data and rules that bear on it, and the questions that need a real lawyer.',
  MKT: 'Say how the first users hear of it, and why they would choose it over what they have.',
  QA: 'Say how each promise is tested, and which failures nobody would notice in time.',
  OPS: 'Say how it is released, watched, restored and rolled back, and what that asks of whoever is on call.',
};

/** Each size, as the layers of its role graph. A role depends on the whole layer before its own. */
export const SIZES = {
  quick: [
    ['PM', 'ARCH'],
    ['DEV', 'QA'],
  ],
  standard: [
    ['RESEARCH', 'PM'],
    ['ARCH', 'UX'],
    ['DEV', 'SEC', 'QA'],
  ],
  full: [
    ['RESEARCH', 'PM'],
    ['ARCH', 'UX', 'FINANCE'],
    ['DEV', 'SEC', 'LEGAL', 'MKT'],
    ['QA', 'OPS'],
  ],
};
export type Size = keyof typeof SIZES;

export const STARTER_BRIEF = `# The brief

## What we want

## Who it is for

## What is fixed already

## How we would know that it worked
`;

const STARTER_DNA = `# Principles for every agent

1. Evidence comes before opinion. Say which of your claims you tested, and which you only believe.
2. Choose the simplest thing that meets the brief, and say what would make you choose otherwise.
3. A decision is something that later work must obey. Everything else is a note.
4. Take a position. If you disagree with an earlier role, name its decision and say why.
5. Say what you would leave out.
6. Write for a reader who has five minutes.
`;

export function starterFiles(size: Size): Record<string, string> {
  const roles = SIZES[size].flatMap((layer, index) =>
    layer.map((id) => [id, { description: ROLE_DESCRIPTIONS[id], dependsOn: SIZES[size][index - 1] ?? [] }]),
  );
  const room = `${JSON.stringify({ maxDecisions: 25, roles: Object.fromEntries(roles) }, null, 2)}\n`;
  return { 'BRIEF.md': STARTER_BRIEF, 'DNA.md': STARTER_DNA, 'room.json': room };
}
