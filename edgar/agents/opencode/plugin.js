const FILE_TOOLS = ["read", "edit", "write", "apply_patch", "bash"];

export const Edgar = async ({ client, directory }) => {
  const briefs = new Map();
  const ask = (name, session, fields) => hook(name, { session_id: session, cwd: directory, ...fields });

  async function tell(message) {
    if (message) await client.tui.showToast({ body: { message, variant: "info", duration: 10000 } });
  }

  function start(session, source) {
    const started = ask("SessionStart", session, { source }).then(async (answer) => {
      await tell(answer.systemMessage);
      return added(answer);
    });
    briefs.set(session, started);
    return started;
  }

  // To edgar, a new session is a resumed one that was given nothing yet.
  const brief = (session) => briefs.get(session) ?? start(session, "resume");

  return {
    async config(config) {
      config.command ??= {};
      config.command.remember ??= { description: "Remember a fact in edgar", template: "$ARGUMENTS" };
    },

    async event({ event }) {
      if (event.type === "session.compacted") await start(event.properties.sessionID, "compact");
    },

    // In the system prompt, so that a resumed session holds no older brief.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const text = sessionID && (await brief(sessionID));
      if (text) system.push(text);
    },

    async "chat.message"({ sessionID }, { parts }) {
      const typed = parts.find((part) => part.type === "text" && !part.synthetic);
      if (!typed) return;
      await brief(sessionID);
      const answer = await ask("UserPromptSubmit", sessionID, { prompt: typed.text });
      // A `/remember` that is sent before the screen has loaded its commands comes as a message.
      await tell(answer.reason ?? answer.systemMessage);
      const text = added(answer);
      // Parts are kept in the order of their ids.
      const id = `${parts.at(-1).id}e`;
      if (text) parts.push({ id, sessionID, messageID: typed.messageID, type: "text", text, synthetic: true });
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (!FILE_TOOLS.includes(tool)) return;
      const input = { filePath: args.filePath, command: args.command ?? args.patchText };
      const text = added(await ask("PostToolUse", sessionID, { tool_input: input }));
      if (text) result.output += `\n\n${text}`;
    },

    async "command.execute.before"({ command, sessionID, arguments: text }) {
      if (command !== "remember") return;
      const answer = await ask("UserPromptSubmit", sessionID, { prompt: `/remember ${text}` });
      const said = answer.reason ?? answer.systemMessage;
      await tell(said);
      // Only an error keeps a command from the model.
      throw new Error(said);
    },
  };
};
