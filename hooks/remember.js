// Shows the result of a quoted /remember as the command's own output. The UserPromptExpansion hook
// does the work, but by itself it could only answer with "Operation stopped by hook".
export function register(on) {
  on("command.run", { command: "memroute:remember" }, async (host, event, next) => {
    const isTyped = event.origin.kind !== "plugin"
    const answer = isTyped && (await save(host, event))
    // With no answer, the command goes on to the hook and the skill. So does a refused credential:
    // the model would read a command that is answered here.
    return answer ? { text: answer } : next(event)
  })
}

async function save(host, event) {
  let env
  try {
    env = await host.process.hookEnv()
  } catch {
    return null // an older client, in which the hook answers
  }
  const stdin = JSON.stringify({
    hook_event_name: "UserPromptExpansion",
    session_id: await host.session.id(),
    cwd: await host.session.cwd(),
    command_name: event.command,
    command_args: event.args,
  })
  const launch = [`${host.plugin.root}/hooks/launch`, "hook", "UserPromptExpansion"]
  const { stdout } = await host.process.run(launch, { env, stdin })
  return JSON.parse(stdout || "{}").stopReason
}
