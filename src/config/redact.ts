const MASK = "[redacted]";

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/**
 * Masking a password such as `bulletin` in our own sentences would garble them, and so give it away.
 * A plain word is masked only where it follows `:` or `=`, as in a URL.
 */
const toPattern = (form: string): string =>
  /^[a-z]{1,10}$/.test(form) ? `(?<=[:=])${form}\\b` : literal(form);

/** Masks each secret, also in the forms that it takes inside a URL or JSON text. */
export function redact(text: string, secrets: readonly string[]): string {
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
  return forms.length === 0 ? text : text.replace(new RegExp(forms.map(toPattern).join("|"), "g"), MASK);
}
