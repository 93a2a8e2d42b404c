// The review page's script and style sheet. Its libraries are built in here, so Wave does not depend on them.
import { build } from 'esbuild';

export function bundlePage() {
  return build({
    entryPoints: ['client/page/ui/main.tsx', 'client/page/ui/style/index.css'].map((path) => ({ in: path, out: 'ui' })),
    outdir: 'dist/client/page',
    bundle: true,
    minify: true,
    metafile: true,
    target: ['chrome111', 'firefox115', 'safari16.4'],
    jsx: 'automatic',
    jsxImportSource: 'preact',
    // The one in tsconfig.json is for types.
    tsconfigRaw: {},
    alias: { react: 'preact/compat', 'react/jsx-runtime': 'preact/jsx-runtime' },
    // The browser's build of this makes an element and sets its innerHTML, which the page's policy forbids.
    conditions: ['worker'],
    banner: {
      js: '/*! With Preact, react-diff-view, refractor and Prism. Notices: dist/BUNDLED-LICENSES.txt in wave-runner. */',
    },
  });
}
