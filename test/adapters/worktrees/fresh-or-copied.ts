// The property that a worktree from the pool gives a check the same result as a fresh one, and projects to try it on.
// Each project's check prints all that its install decides, and the folders that its programs come from.

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { drainPool } from '../../../adapters/worktrees/make/slots.js';
import { createBench } from './bench.js';

export interface Subject {
  files: Record<string, string>;
  /** Runs once in the checkout, before the first commit that counts. */
  begin?: string;
  setup: string[];
  check: string;
  /** Shell lines, by what they change. The first leaves the install as it is. */
  changes: Record<string, string>;
}

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
const replace = (path: string, old: string, text: string) =>
  `sed 's|${old}|${text}|' ${path} > ../edited; cat ../edited > ${path}`;

/** `install` is a package manager's command. With `generates`, the project has a script that runs on each install. */
export function nodeProject(install: string, { generates = true, files = {} } = {}): Subject {
  const member = (name: string, more = {}) => json({ name, version: '1.0.0', ...more });
  const pack = (text: string) =>
    `mkdir -p ../package vendor; echo '{"name":"packed","version":"1.0.0"}' > ../package/package.json
    echo ${text} > ../package/index.js; tar -czf vendor/packed.tgz -C .. package`;
  return {
    files: {
      '.gitignore': 'node_modules\ngenerated\n.env\n.yarn\n',
      '.env.example': 'RATE=1\n',
      '.npmrc': 'install-links=true\noffline=true\naudit=false\nupdate-notifier=false\n',
      'package.json': json({
        name: 'shop',
        private: true,
        workspaces: ['packages/*'],
        scripts: generates ? { postinstall: 'node generate.js' } : {},
        dependencies: { money: 'file:./libs/money', packed: 'file:./vendor/packed.tgz' },
      }),
      'generate.js': `const fs = require('fs');
        const types = fs.readdirSync('schema').map((name) => name + fs.readFileSync('schema/' + name));
        fs.writeFileSync('generated', [__dirname, fs.existsSync('flags/beta.on'), ...types].join('\\n'));`,
      'schema/user.txt': 'user\n',
      'flags/README': 'Each file is a switch.\n',
      'libs/money/package.json': member('money'),
      'libs/money/index.js': 'one\n',
      'packages/tool/package.json': member('tool', { bin: { tool: 'tool.js', later: 'bin/later.js' } }),
      'packages/tool/tool.js': '#!/bin/sh\n',
      'src/shop.js': 'shop\n',
      ...files,
    },
    begin: pack('one'),
    setup: [install, 'cp .env.example .env'],
    check: `cat .env generated src/*; for name in money packed tool other; do
      (cd node_modules/$name && pwd -P && ls && cat *.js package.json); done; ls node_modules/.bin; cat node_modules/.bin/*`,
    changes: {
      'its own sources': 'echo two > src/shop.js; echo new > src/cart.js',
      'a local package': 'echo two > libs/money/index.js',
      'a new file in a local package': 'echo new > libs/money/rates.js',
      'a file that leaves a local package': 'rm -f libs/money/index.js',
      'a local tarball': pack('two'),
      'a manifest': replace('libs/money/package.json', '1.0.0', '1.1.0'),
      'a lock file': `echo '{"lockfileVersion":3}' > package-lock.json`,
      'a new workspace': `mkdir -p packages/other; echo '{"name":"other","version":"1.0.0"}' > packages/other/package.json`,
      'a workspace that goes': 'rm -rf packages/tool',
      'a program that a workspace had only named': `mkdir -p packages/tool/bin; echo '#!/bin/sh' > packages/tool/bin/later.js`,
      'an input of generated code': 'echo admin > schema/user.txt',
      'a new input of generated code': 'echo order > schema/order.txt',
      'a file that the generator looks for': 'touch flags/beta.on',
      'the generator': `echo "fs.appendFileSync('generated', 'more')" >> generate.js`,
      'the sample of .env': 'echo RATE=2 > .env.example',
    },
  };
}

/** A build backend in the tree, so that an install needs no package index. Its script's name comes from a file. */
const backend = (name: string) => `import glob, os, zipfile

def build(folder, files):
    wheel, info = "${name}-1.0-py3-none-any.whl", "${name}-1.0.dist-info/"
    files[info + "METADATA"] = "Metadata-Version: 2.1\\nName: ${name}\\nVersion: 1.0\\n"
    files[info + "WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n"
    files[info + "RECORD"] = ""
    with zipfile.ZipFile(os.path.join(folder, wheel), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return wheel

def build_wheel(folder, config_settings=None, metadata_directory=None):
    return build(folder, {path: open(path).read() for path in glob.glob("${name}/*.py")})

def build_editable(folder, config_settings=None, metadata_directory=None):
    list(os.walk("src"))
    script = "[console_scripts]\\n" + open("SCRIPT").read().strip() + " = ${name}:main\\n"
    return build(folder, {"${name}.pth": os.path.abspath("src") + "\\n", "${name}-1.0.dist-info/entry_points.txt": script})
`;

export function pythonProject(setup: string[], more = ''): Subject {
  const project = (name: string, rest = '') =>
    `[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n[project]\nname = "${name}"\nversion = "1.0"\n${rest}`;
  return {
    files: {
      '.gitignore': '.venv\n__pycache__\n*.lock\n',
      'requirements.txt': '-e .\n-r deps/own.txt\n',
      'deps/own.txt': 'libs/money\n',
      'pyproject.toml': project('shop', more),
      'backend.py': backend('shop'),
      SCRIPT: 'shop\n',
      'src/shop/__init__.py': 'import sys\ndef main():\n    print(__file__, sys.prefix, 1)\n',
      'libs/money/pyproject.toml': project('money'),
      'libs/money/backend.py': backend('money'),
      'libs/money/money/__init__.py': 'RATE = 1\n',
    },
    setup,
    check:
      '.venv/bin/shop; . .venv/bin/activate; echo $VIRTUAL_ENV; ls .venv/bin; tail .venv/lib/*/site-packages/money/*.py',
    changes: {
      'its own sources': replace('src/shop/__init__.py', '1', '2'),
      'a local package': 'echo RATE = 2 > libs/money/money/__init__.py',
      'a new file in a local package': 'echo new = 1 > libs/money/money/rates.py',
      'an included list of requirements': ': > deps/own.txt',
      'an entry point': 'echo store > SCRIPT',
      'a manifest': `echo '[tool.other]' >> pyproject.toml`,
    },
  };
}

/** Tries the project's first change and `always`, and then `runs` random sets of changes. */
export async function expectCopiesLikeFresh(subject: Subject, always: string[], runs: number, config = {}) {
  const bench = await createBench(subject.files);
  await bench.sh(subject.begin ?? 'true');
  await bench.commit();
  const rowWith = (reuse: boolean) => bench.row({ config: { ...config, worktree: { reuse, setup: subject.setup } } });
  const [harmless = '', ...others] = Object.keys(subject.changes);

  async function resultOf(commit: string, reuse: boolean) {
    const row = await rowWith(reuse);
    const report = `{ ${subject.check}; } 2>&1 | sed "s|$(pwd -P)|HERE|g" > "$WAVE_SCRATCH/seen"`;
    const seen = await row.check(commit, report).then(
      () => readFileSync(`${row.workspace.place.scratch}/seen`, 'utf8'),
      (error) => (reuse && commit === row.anchor ? Promise.reject(error) : error.constructor.name),
    );
    await row.retireWorktrees();
    return { seen, installed: await row.hasSetUp() };
  }

  // This row keeps the first copy, so that a path which was not re-pointed would lead to its files.
  await (await rowWith(true)).open();
  const property = fc.asyncProperty(
    fc.subarray([harmless, ...others], { minLength: 1, maxLength: 2 }),
    async (names) => {
      await bench.sh(`git checkout -q --detach trunk\n${names.map((name) => subject.changes[name]).join('\n')}`);
      const commit = await bench.commit();
      await bench.git('checkout', '--quiet', 'trunk');
      const pooled = await resultOf(commit, true);
      await drainPool(bench.root);
      if (names.join() === harmless)
        expect(pooled).toEqual({ seen: expect.stringContaining('HERE'), installed: false });
      // A set-up that ran for this very commit is a fresh one, and only a long run pays for a second.
      if (!pooled.installed || runs > 10) expect(pooled.seen).toBe((await resultOf(commit, false)).seen);
    },
  );
  const examples = [harmless, ...always].map((name) => [[name]]);
  await fc.assert(property, { seed: 24, examples, numRuns: examples.length + runs, endOnFailure: true });
}
