// Talks to the server, and shows what goes wrong.

const PATIENCE_MS = 1500;

/** Return the server's response, or throw an error whose message is for the reader. */
export async function send(address, options = {}) {
  let response;
  try {
    response = await fetch(address, { ...options, headers: { "X-Requested-With": "fetch" } });
  } catch {
    throw new Error("The review server is not answering. If it was stopped, run traitgraph review again.");
  }
  if (!response.ok) {
    const cause = await response.text();
    throw Object.assign(new Error(cause.charAt(0).toUpperCase() + cause.slice(1)), { response });
  }
  return response;
}

/** Do some work for a part of the page, which meanwhile is busy, and afterwards shows a failure if there was one. */
export async function attempt(part, failurePrefix, work) {
  if (part.ariaBusy === "true") return;
  const line = part.querySelector(".failure");
  const say = (text, waiting) => {
    line.textContent = text;
    line.hidden = false;
    line.classList.toggle("waiting", waiting);
    line.scrollIntoView({ block: "nearest" });
  };
  part.ariaBusy = "true";
  const slow = setTimeout(say, PATIENCE_MS, "Waiting for the database, which may be starting…", true);
  try {
    await work();
    line.hidden = true;
  } catch (error) {
    say(failurePrefix + error.message, false);
  } finally {
    clearTimeout(slow);
    part.ariaBusy = "false";
  }
}
