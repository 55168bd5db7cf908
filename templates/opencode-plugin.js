// Passes OpenCode's events to `kb hook`. Without kb on PATH it does nothing.
// `kb init` wrote this file. Once you edit it, kb neither replaces nor removes it.
import { spawn } from "node:child_process";

const TIMEOUT_MS = 20_000;
const QUIET_MS = 600_000; // `session.idle` follows every turn, so only a long pause counts as an end

export const KbPlugin = async ({ client, directory }) => {
  const parents = new Map();
  const started = new Set();
  const held = new Map(); // context, until there is a message or a tool's result to carry it
  let quiet;
  let unharvested = false;

  const kb = (payload) =>
    new Promise((resolve) => {
      const options = {
        cwd: directory,
        stdio: ["pipe", "pipe", "ignore"],
        windowsHide: true,
      };
      const child = spawn("kb", ["hook"], options);
      const timer = setTimeout(() => (child.kill(), resolve("")), TIMEOUT_MS);
      const finish = (text) => (clearTimeout(timer), resolve(text));
      let printed = "";
      child.on("error", () => finish("")).on("close", () => finish(printed));
      child.stdout.setEncoding("utf8").on("data", (text) => (printed += text));
      child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    });

  // Gives the reason for a refusal, if there is one, and never throws.
  const send = async (opencode_event, session, fields) => {
    try {
      if (session && !parents.has(session)) {
        const found = await client.session
          .get({ path: { id: session } })
          .catch(() => {});
        parents.set(session, found?.data?.parentID);
      }
      const answer = JSON.parse(
        await kb({
          opencode_event,
          directory,
          session,
          parent: parents.get(session),
          ...fields,
        }),
      );
      if (answer.context)
        held.set(session, [...(held.get(session) ?? []), answer.context]);
      return answer.refusal;
    } catch {}
  };

  const take = (session) => {
    const context = held.get(session);
    held.delete(session);
    return context
      ? `\n\n<kb-context>\n${context.join("\n\n")}\n</kb-context>`
      : "";
  };

  const end = async () => {
    clearTimeout(quiet);
    if (!unharvested) return;
    unharvested = false;
    await send("end");
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      clearTimeout(quiet);
      unharvested = true;
      if (!started.has(sessionID)) {
        started.add(sessionID);
        await send("start", sessionID);
      }
      await send("chat.message", sessionID, {
        parts: parts.filter((part) => part.type === "text"),
      });
      const text = parts.length ? take(sessionID) : "";
      if (!text) return;
      const id = `${parts.at(-1).id}kb`; // parts are sorted by id
      parts.push({
        id,
        sessionID,
        messageID: message.id,
        type: "text",
        text,
        synthetic: true,
      });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const refusal = await send("tool.execute.before", sessionID, {
        tool,
        callID,
        args,
      });
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (typeof result?.output !== "string") return;
      if (tool === "bash") {
        const outcome = { output: result.output, exit: result.metadata?.exit };
        await send("tool.execute.after", sessionID, {
          tool,
          callID,
          args,
          ...outcome,
        });
      }
      result.output += take(sessionID);
    },
    event: async ({ event }) => {
      if (event.type === "session.compacted") await send(event.type);
      if (event.type !== "session.idle") return;
      clearTimeout(quiet);
      quiet = setTimeout(end, QUIET_MS);
      quiet.unref?.();
    },
    dispose: end,
  };
};
