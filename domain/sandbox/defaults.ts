// What `sandbox`'s own lists add to.

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Below the user's home: keys, logins, shell histories and browser profiles. */
export const HIDDEN_IN_HOME = words(`
  .ssh .gnupg .password-store .local/share/keyrings .pki .1password .config/op .config/sops .config/age .vault-token
  .gitconfig .git-credentials .config/git/config .config/git/credentials .cache/git .git-credential-cache .netrc .authinfo
  .config/gh .config/hub .config/glab-cli .config/tea .config/github-copilot .config/temporalio
  .aws .azure .config/gcloud .kube .docker .config/containers .colima .lima .orbstack .oci .config/doctl .config/rclone
  .terraform.d .terraformrc .pulumi .fly .wrangler .config/.wrangler .config/netlify .config/configstore .s3cfg .boto
  .npmrc .yarnrc .yarnrc.yml .npm/_logs .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml
  .gradle/gradle.properties .composer/auth.json .config/composer/auth.json .pgpass .my.cnf .cache/huggingface/token .env
  .bash_history .zsh_history .local/share/fish .python_history .psql_history .node_repl_history
  .claude .claude.json .codex .local/share/opencode .gemini .cursor .config/Code .config/Cursor .config/Slack
  .mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge .var/app snap
  Library/Cookies Library/Safari
`).concat(
  ['Google', 'Firefox', 'BraveSoftware', 'Arc', 'Microsoft Edge'].map((name) => `Library/Application Support/${name}`),
);

/** Variables that move one of those elsewhere. */
export const HIDDEN_BY_VARIABLE = words(`
  SSH_AUTH_SOCK XDG_RUNTIME_DIR GNUPGHOME GIT_CONFIG_GLOBAL GH_CONFIG_DIR KUBECONFIG DOCKER_CONFIG CLOUDSDK_CONFIG AZURE_CONFIG_DIR
  AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS CLAUDE_CONFIG_DIR CODEX_HOME NPM_CONFIG_USERCONFIG
  TEMPORAL_CONFIG_FILE TEMPORAL_TLS_CLIENT_KEY_PATH
`);

const PASSED = new RegExp(
  `^(${words(`
    PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_.* CI NO_COLOR XDG_(CONFIG|DATA)_HOME
    SSL_CERT_(FILE|DIR) .*_CA_BUNDLE GIT_SSL_CAINFO GIT_CONFIG_NOSYSTEM GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)
    NODE_(ENV|OPTIONS|PATH|EXTRA_CA_CERTS) (NVM|FNM|VOLTA|ASDF|MISE|COREPACK|PYENV|RBENV|SDKMAN|NIX)_.* PNPM_HOME BUN_INSTALL npm_config_registry
    PYTHON.* VIRTUAL_ENV CONDA_PREFIX PIP_(CERT|INDEX_URL) UV_(PYTHON.*|OFFLINE|INDEX_URL|DEFAULT_INDEX)
    GO(ROOT|PATH|FLAGS|PROXY|SUMDB|PRIVATE|TOOLCHAIN) CGO_.* RUSTUP_.* RUSTFLAGS (JAVA|ANDROID|GEM)_HOME GEM_PATH DOTNET_ROOT
    CC CXX (C|CXX|CPP|LD)FLAGS PKG_CONFIG_PATH LD_LIBRARY_PATH SDKROOT
  `).join('|')})$`,
  'i',
);
const SOUNDS_SECRET = /TOKEN|SECRET|PASSWORD|_KEY|_AUTH(?!OR)/i;

export const isPassedIn = (name: string, value: string, own: readonly string[]): boolean =>
  own.includes(name) || (PASSED.test(name) && !SOUNDS_SECRET.test(name) && !/:\/\/[^/]*:[^/]*@/.test(value));

/**
 * The user's own programs run what is in their caches, so a sandbox has its own. Each variable, with the folder below
 * the home that it replaces.
 */
export const CACHES: Record<string, string> = {
  XDG_CACHE_HOME: '.cache',
  XDG_STATE_HOME: '.local/state',
  npm_config_cache: '.npm',
  npm_config_store_dir: '.local/share/pnpm',
  pnpm_config_store_dir: '.local/share/pnpm',
  YARN_GLOBAL_FOLDER: '.yarn',
  BUN_INSTALL_CACHE_DIR: '.bun',
  CARGO_HOME: '.cargo',
  GOMODCACHE: 'go',
  GOPATH: 'go',
  GRADLE_USER_HOME: '.gradle',
};
