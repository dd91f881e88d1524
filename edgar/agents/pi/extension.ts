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

const FILE_TOOLS = ["read", "edit", "write", "bash"];

function added(answer: any): string {
  return answer.hookSpecificOutput?.additionalContext ?? "";
}

export default function (pi: any) {
  let brief = "";

  async function start(ctx: any, source: string) {
    const answer = await hook("SessionStart", ctx, { source });
    brief = added(answer);
    tell(ctx, answer.systemMessage);
  }

  pi.on("session_start", (_event: any, ctx: any) => {
    const resumed = ctx.sessionManager.getEntries().some((entry: any) => entry.type === "message");
    return start(ctx, resumed ? "resume" : "startup");
  });
  // After these, the model may have lost the facts that were added.
  pi.on("session_compact", (_event: any, ctx: any) => start(ctx, "compact"));
  pi.on("session_tree", (_event: any, ctx: any) => start(ctx, "clear"));

  pi.on("before_agent_start", async (event: any, ctx: any) => {
    // Another extension can send a prompt too, so this one does not count as typed.
    const fields = { prompt: event.prompt, mode: undefined };
    const content = added(await hook("UserPromptSubmit", ctx, fields));
    return {
      // In the system prompt, so that a resumed session holds no older brief.
      systemPrompt: brief ? `${event.systemPrompt}\n\n${brief}` : undefined,
      message: content ? { customType: "edgar", content, display: false } : undefined,
    };
  });

  pi.on("tool_result", async (event: any, ctx: any) => {
    // What a call inside another call returns does not go to the model.
    if (!FILE_TOOLS.includes(event.toolName) || event.parentToolCallId) return;
    const text = added(await hook("PostToolUse", ctx, { tool_input: event.input }));
    if (!text) return;
    const content = [...event.content, { type: "text", text: `\n\n${text}` }];
    return { content, structuredContent: event.structuredContent };
  });

  pi.registerCommand("remember", {
    description: "Remember a fact in edgar",
    handler: async (text: string, ctx: any) => {
      const answer = await hook("UserPromptSubmit", ctx, { prompt: `/remember ${text}` });
      tell(ctx, answer.reason ?? answer.systemMessage);
    },
  });
}
