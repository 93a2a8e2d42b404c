// What the sandbox shows, hides and passes in by default. The lists under `sandbox` in the configuration add to these.

import { words } from '../../base/text.js';

/** The folders of `/` that hold the system. Every other one is hidden. */
export const SYSTEM_FOLDERS = words(`
  bin sbin usr lib lib32 lib64 libx32 etc opt nix gnu snap dev proc sys System Library Applications private
`);

/** What stays hidden within the system's folders. On macOS, `/tmp` and `/var` lead into `/private`. */
export const HIDDEN_IN_SYSTEM = words(`
  /etc/shadow /etc/gshadow /etc/ssh /etc/ssl/private /etc/environment
  /Library/Keychains /private/tmp /private/var/tmp /private/var/run /private/var/root
`);

/** All that Linux's own git needs of the system. */
export const NEEDED_BY_GIT = words(`
  /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/share/zoneinfo /etc
`);

/** The variables that it gets. None may be a secret, since they are put on a command line. */
export const READ_BY_GIT =
  /^(HOME|USER|TZ|LANG|LC_\w+|XDG_CONFIG_HOME|GIT_CONFIG_NOSYSTEM|GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL))$/;

/** Installed programs that lie in a hidden folder. */
export const INSTALLED_IN_HIDDEN = words(`
  /run/current-system /var/lib/gems /var/lib/dpkg /var/lib/texmf /var/cache/fontconfig /home/linuxbrew
`);

/** Toolchains' roots below the user's home. Each is shown whole, since shims and links lead anywhere in it. */
export const TOOLCHAINS = words(`
  .nvm .fnm .volta .nodenv .bun/bin .bun/install/global .deno/bin .local/share/fnm
  .pyenv .rye .local/share/uv/python .local/share/uv/tools .local/share/pipx/venvs .local/pipx/venvs .local/lib Library/Python
  .rustup .goenv sdk .rbenv .rvm .rubies .gem/ruby .local/share/gem/ruby .sdkman .jenv .jdks .dotnet .ghcup .opam
  .asdf .asdfrc .tool-versions .local/share/mise .nix-profile .cache/ms-playwright Library/Caches/ms-playwright
`);

/** What stays hidden in a toolchain's root, or in a program's folder. */
export const CREDENTIALS = words(`
  .git .env .envrc .env.local .env.development .env.production .npmrc etc/npmrc .condarc pip.conf etc/pip.conf credentials credentials.toml vars
`);

/** Variables that say where a toolchain, or the certificates that it trusts, are. */
export const LEADS_TO_TOOLS = new RegExp(
  `^(${words(`
    (NVM|FNM|ASDF|ASDF_DATA|MISE_DATA|SDKMAN|UV_PYTHON_INSTALL)_DIR (PYENV|RBENV|DOTNET)_ROOT GOROOT SDKROOT
    (VOLTA|RUSTUP|JAVA|ANDROID|GEM|COREPACK)_HOME VIRTUAL_ENV CONDA_PREFIX CC CXX (NODE|GEM|PKG_CONFIG|LD_LIBRARY)_PATH
    (NIX_)?SSL_CERT_(FILE|DIR) .*_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS PIP_CERT
  `).join('|')})$`,
);

/** Variables that may put a key or a login in a folder that is otherwise shown. */
export const HIDDEN_BY_VARIABLE = words(`
  SSH_AUTH_SOCK XDG_RUNTIME_DIR GNUPGHOME GIT_CONFIG_GLOBAL GH_CONFIG_DIR KUBECONFIG DOCKER_CONFIG CLOUDSDK_CONFIG AZURE_CONFIG_DIR
  AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS CLAUDE_CONFIG_DIR CODEX_HOME NPM_CONFIG_USERCONFIG
  GEMINI_CLI_HOME QWEN_HOME COPILOT_HOME GOOSE_PATH_ROOT TEMPORAL_CONFIG_FILE TEMPORAL_TLS_CLIENT_KEY_PATH
`);

const PASSED = new RegExp(
  `^(${words(`
    PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_.* CI NO_COLOR XDG_(CONFIG|DATA)_HOME
    SSL_CERT_(FILE|DIR) .*_CA_BUNDLE GIT_SSL_CAINFO GIT_CONFIG_NOSYSTEM GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)
    NODE_(ENV|OPTIONS|PATH|EXTRA_CA_CERTS) (NVM|FNM|VOLTA|ASDF|MISE|COREPACK|PYENV|RBENV|SDKMAN|NIX)_.* PNPM_HOME BUN_INSTALL
    (npm|BUN)_config_registry YARN_(NPM_)?REGISTRY(_SERVER)? CARGO_REGISTRIES_.*_INDEX MVNW_REPOURL
    PYTHON.* VIRTUAL_ENV CONDA_PREFIX PIP_(CERT|(EXTRA_)?INDEX_URL|FIND_LINKS) UV_(PYTHON.*|OFFLINE|NATIVE_TLS|(DEFAULT_|EXTRA_)?INDEX(_URL)?)
    GO(ROOT|PATH|FLAGS|(NO)?PROXY|(NO)?SUMDB|PRIVATE|TOOLCHAIN) CGO_.* RUSTUP_.* RUSTFLAGS (JAVA|ANDROID|GEM)_HOME GEM_PATH DOTNET_ROOT
    CC CXX (C|CXX|CPP|LD)FLAGS PKG_CONFIG_PATH LD_LIBRARY_PATH SDKROOT
  `).join('|')})$`,
  'i',
);
/** Corepack's integrity keys are public ones. */
const SOUNDS_SECRET = /TOKEN|SECRET|PASSWORD|(?<!^COREPACK_INTEGRITY)_KEY|_AUTH(?!OR)/i;

export const isPassedIn = (name: string, value: string, own: readonly string[]): boolean =>
  own.includes(name) || (PASSED.test(name) && !SOUNDS_SECRET.test(name) && !/:\/\/[^/]*@/.test(value));

/**
 * The user's own programs run what is in their caches, so a sandbox has caches of its own. Each key is a
 * variable that moves a cache, and its value is the folder below the home where that cache usually is.
 */
export const CACHES: Record<string, string> = {
  XDG_CACHE_HOME: '.cache',
  XDG_STATE_HOME: '.local/state',
  npm_config_cache: '.npm',
  npm_config_store_dir: '.local/share/pnpm',
  pnpm_config_store_dir: '.local/share/pnpm',
  PNPM_HOME: '.local/share/pnpm',
  COREPACK_HOME: '.cache/node/corepack',
  YARN_GLOBAL_FOLDER: '.yarn',
  BUN_INSTALL_CACHE_DIR: '.bun',
  CARGO_HOME: '.cargo',
  GOMODCACHE: 'go',
  GOPATH: 'go',
  GOCACHE: '.cache/go-build',
  POETRY_CACHE_DIR: '.cache/pypoetry',
  PRE_COMMIT_HOME: '.cache/pre-commit',
  GRADLE_USER_HOME: '.gradle',
};
