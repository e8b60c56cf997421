// Not a cookie: a cookie goes to every port of a host, and with requests that other sites start.
const TOKEN_KEY = "bulletin-token";
/** Tokens that a later sign-in took the place of. They still work, so signing out must revoke them too. */
const REPLACED_KEY = "bulletin-replaced-tokens";

/** The one sign-in that all of this browser's tabs share. */
export const readToken = (): string | null => localStorage.getItem(TOKEN_KEY);

export const listTokens = (): string[] =>
  `${readToken() ?? ""} ${localStorage.getItem(REPLACED_KEY) ?? ""}`.split(" ").filter(Boolean);

export function keepToken(token: string): void {
  localStorage.setItem(REPLACED_KEY, [...new Set(listTokens())].filter((each) => each !== token).join(" "));
  localStorage.setItem(TOKEN_KEY, token);
}

/** A late refusal of an earlier token must not end the present sign-in. */
export function forgetToken(token: string): void {
  if (readToken() === token) localStorage.removeItem(TOKEN_KEY);
}

export function forgetTokens(): void {
  for (const key of [TOKEN_KEY, REPLACED_KEY]) localStorage.removeItem(key);
}
