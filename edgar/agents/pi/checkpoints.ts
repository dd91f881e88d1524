// Written by `edgar connect pi --checkpoints`, and removed by `edgar disconnect pi`.
import { spawn } from "node:child_process";

const [PROGRAM, ...ARGUMENTS]: string[] = EDGAR_COMMAND;

export default function (pi: any) {
  // Pi calls each response a turn. The one that calls no tool ends what edgar calls a turn.
  pi.on("turn_end", ({ message }: any, ctx: any) => {
    if (!["stop", "length"].includes(message.stopReason)) return;
    const texts = message.content.filter((block: any) => block.type === "text");
    const reply = texts.map((block: any) => block.text).join("\n");
    const event = {
      hook_event_name: "Stop",
      session_id: ctx.sessionManager.getSessionId(),
      cwd: ctx.cwd,
      // Only its end is needed, and a short event is in the pipe before Pi can exit.
      last_assistant_message: reply.trimEnd().slice(-1000),
    };
    // Pi does not wait for it, and it goes on after Pi has exited.
    const stdio: any = ["pipe", "ignore", "ignore"];
    const child = spawn(PROGRAM, ARGUMENTS, { detached: true, windowsHide: true, stdio });
    child.on("error", () => {
      if (ctx.hasUI) ctx.ui.notify("edgar took no checkpoint. Run `edgar connect pi` again.", "info");
    });
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(event));
    child.unref();
  });
}
