// Cline gives up on a hook of a plug-in after three seconds.
const PATIENCE = 2500;
const FILE_TOOLS = ["read_files", "editor", "apply_patch", "run_commands"];
let session = {};

// Every text in a call's input. Its tools take lists of files or of commands, in several forms.
function texts(value) {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(texts);
}

async function context(name, snapshot, fields) {
  const subagent = snapshot?.parentAgentId ? snapshot.agentId : undefined;
  const text = added(await hook(name, { ...session, agent_id: subagent, ...fields }, PATIENCE));
  return text ? { appendContext: text } : undefined;
}

export default {
  name: "edgar",
  manifest: { capabilities: ["rules", "commands", "hooks"] },

  setup(api, ctx) {
    // It also sets a plug-in up without a session, to list its commands.
    const own = { session_id: ctx.session?.sessionId, cwd: ctx.cwd ?? ctx.workspaceInfo?.rootPath };
    if (own.session_id) session = own;
    let brief;
    // A rule is part of the system prompt, so a resumed session holds no older brief.
    api.registerRule({
      id: "edgar",
      content: () => (brief ??= hook("SessionStart", { ...own, source: "resume" }).then(added)),
    });
    api.registerCommand({
      name: "remember",
      description: "Remember a fact in edgar",
      async handler(text) {
        const answer = await hook("UserPromptSubmit", { ...own, prompt: `/remember ${text}` });
        return answer.reason ?? answer.systemMessage;
      },
    });
  },

  hooks: {
    beforeRun({ snapshot }) {
      const last = texts(snapshot.messages.at(-1)?.content).join("\n");
      const prompt = /<user_input[^>]*>(.*?)<\/user_input>/s.exec(last)?.[1];
      return prompt ? context("UserPromptSubmit", snapshot, { prompt }) : undefined;
    },

    afterTool({ snapshot, toolCall, input }) {
      if (!FILE_TOOLS.includes(toolCall.toolName)) return undefined;
      const named = input?.path ? { path: input.path } : { command: texts(input).join("\n") };
      return context("PostToolUse", snapshot, { tool_input: named });
    },
  },
};
