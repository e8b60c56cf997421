const MASK = "[redacted]";

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * Masking a password such as `bulletin` in our own sentences would garble them, and so give it away.
 * A plain word is masked only where it follows `:` or `=`, as in a URL.
 */
const toPattern = (form: string): string =>
  /^[a-z]{1,10}$/.test(form) ? `(?<=[:=])${form}\\b` : literal(form);

/** Matches each secret, also in the forms that it takes inside a URL or JSON text. Null if there are none. */
export function matchSecrets(secrets: readonly string[]): RegExp | null {
  const forms = secrets
    .filter((secret) => secret !== "")
    .flatMap((secret) => [
      secret,
      // The round trip replaces lone surrogates, on which encodeURIComponent throws.
      encodeURIComponent(Buffer.from(secret).toString()),
      JSON.stringify(secret).slice(1, -1),
    ])
    // Longest first, or a secret that starts another would leave the other's tail showing.
    .sort((a, b) => b.length - a.length);
  return forms.length === 0 ? null : new RegExp(forms.map(toPattern).join("|"), "g");
}

/** For our own errors and logs. Text that enters the board goes through `mask`, which also finds unknown secrets. */
export function redact(text: string, secrets: readonly string[]): string {
  const pattern = matchSecrets(secrets);
  return pattern ? text.replace(pattern, MASK) : text;
}
