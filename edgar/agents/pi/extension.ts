// Written by `edgar connect pi`, and removed by `edgar disconnect pi`.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGUMENTS]: string[] = EDGAR_COMMAND;

// Resolves with the hook's answer. A hook that fails never stops Pi.
function hook(name: string, ctx: any, fields: object = {}): Promise<any> {
  const event = {
    hook_event_name: name,
    session_id: ctx.sessionManager.getSessionId(),
    cwd: ctx.cwd,
    mode: ctx.mode,
    pid: process.pid,
    ...fields,
  };
  return new Promise((resolve) => {
    const options = { timeout: 15000, maxBuffer: 2 ** 26 };
    const child = execFile(PROGRAM, ARGUMENTS, options, (error, output) => {
      try {
        if (error) throw error;
        resolve(JSON.parse(output || "{}"));
      } catch {
        resolve({ systemMessage: "edgar's hook failed. Run `edgar connect pi` again." });
      }
    });
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(event));
  });
}

function tell(ctx: any, text: string | undefined) {
  if (text && ctx.hasUI) ctx.ui.notify(text, "info");
  else if (text) console.error(text);
}

export default function (pi: any) {
  let brief = "";

  pi.on("session_start", async (_event: any, ctx: any) => {
    const answer = await hook("SessionStart", ctx);
    brief = answer.hookSpecificOutput?.additionalContext ?? "";
    tell(ctx, answer.systemMessage);
  });

  // In the system prompt, so that a resumed session holds no older brief.
  pi.on("before_agent_start", (event: any) =>
    brief ? { systemPrompt: `${event.systemPrompt}\n\n${brief}` } : undefined,
  );

  pi.registerCommand("remember", {
    description: "Remember a fact in edgar",
    handler: async (text: string, ctx: any) => {
      const answer = await hook("UserPromptSubmit", ctx, { prompt: `/remember ${text}` });
      tell(ctx, answer.reason ?? answer.systemMessage);
    },
  });
}
