const HELPER = `!f() { [ "$1" != get ] || printf 'username=%s\\npassword=%s\\n' "$WAVE_GIT_USER" "$WAVE_GIT_TOKEN"; }; f`;

/** Gives git the token for this forge's server alone. The token is on no command line, and in no file. */
export function gitLogin(webUrl: string, user: string, token: string): Record<string, string> {
  const key = `credential.${new URL(webUrl).origin}.helper`;
  const next = Number(process.env.GIT_CONFIG_COUNT) || 0;
  return {
    GIT_CONFIG_COUNT: String(next + 2),
    // The empty value switches off the user's own helpers, which would store the token.
    [`GIT_CONFIG_KEY_${next}`]: key,
    [`GIT_CONFIG_VALUE_${next}`]: '',
    [`GIT_CONFIG_KEY_${next + 1}`]: key,
    [`GIT_CONFIG_VALUE_${next + 1}`]: HELPER,
    WAVE_GIT_USER: user,
    WAVE_GIT_TOKEN: token,
  };
}
