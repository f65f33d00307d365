// Calls to the daemon, signed with the token from the link that it printed.

class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Offline extends Error {
  constructor() {
    super("Cullbridge is not answering.");
  }
}

// One key for each page, so that a slideshow's token does not replace the photographer's.
const KEY = `token ${location.pathname}`;
const link = new URLSearchParams(location.hash.slice(1));
if (link.has("token")) {
  localStorage.setItem(KEY, link.get("token"));
  link.delete("token");
  history.replaceState(null, "", `#${link}`);
}
addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());
const token = encodeURIComponent(localStorage.getItem(KEY) ?? localStorage.getItem("token /") ?? "none");

async function call(route, options, read) {
  let response;
  try {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    response = await fetch(`/api/v1/${route}`, { headers, ...options });
    if (response.ok) return await read(response);
  } catch {
    throw new Offline();
  }
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refused(response.status, answer.error);
}

const json = (response) => response.json();

export const get = (route) => call(route, {}, json);
export const post = (route, body = {}) => call(route, { method: "POST", body: JSON.stringify(body) }, json);
export const getBlob = (route) => call(route, {}, (response) => response.blob());
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Ask a route again and again until `signal` aborts, and hand on each answer that differs from the last. */
export async function follow(route, seconds, received, failed, signal) {
  let last = null;
  while (!signal?.aborted) {
    try {
      const answer = document.hidden && last ? last : await call(route, {}, (response) => response.text());
      if (answer !== last) received(JSON.parse((last = answer)));
      await pause(seconds);
    } catch (error) {
      last = null;
      failed(error);
      await pause(2);
    }
  }
}
