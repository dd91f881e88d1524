// Written by `edgar connect EDGAR_AGENT`, and removed by `edgar disconnect EDGAR_AGENT`.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = EDGAR_COMMAND;
const FAILED = { systemMessage: "edgar's hook failed. Run `edgar connect EDGAR_AGENT` again." };

// Resolves with the hook's answer. A hook that fails never stops the agent.
function hook(name, fields, timeout = 15000) {
  const answered = new Promise((resolve, reject) => {
    const done = (error, output) => (error ? reject(error) : resolve(output));
    const { stdin } = execFile(PROGRAM, ARGUMENTS, { timeout, maxBuffer: 2 ** 26 }, done);
    stdin.on("error", reject);
    stdin.end(JSON.stringify({ hook_event_name: name, ...fields }));
  });
  return answered.then((output) => JSON.parse(output || "{}")).catch(() => FAILED);
}

// What the answer has for the model.
function added(answer) {
  if (answer.reason) return `edgar has dealt with this request. Pass its answer on:\n${answer.reason}`;
  return answer.hookSpecificOutput?.additionalContext ?? "";
}
