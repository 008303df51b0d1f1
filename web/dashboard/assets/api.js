// Calls the service. Paths are relative, so the page also works below a proxy's prefix.

const TOKEN = "forager-token";

/** The service answered, but not with what was asked for. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} token */
export function useToken(token) {
  // A header's value is a string of bytes.
  sessionStorage.setItem(TOKEN, String.fromCharCode(...new TextEncoder().encode(token)));
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

/** @param {string} path @returns {Promise<any>} */
export async function call(path, method = "GET") {
  const response = await fetch(path, {
    method,
    headers: hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {},
    signal: AbortSignal.timeout(10_000),
  });
  const body = await response.json();
  if (!response.ok) throw new Refusal(response.status, body.error);
  return body;
}
