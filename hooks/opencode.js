// memroute's bridge for OpenCode, which has no command hooks. It hands each event to
// `memroute hook EVENT --host opencode`, and does what the answer says.
import { execFile } from "node:child_process"

// prettier-ignore
const MEMROUTE = ["memroute"];

// Gives {} if memroute is missing, broken or slow: whatever a plugin throws fails the prompt.
const run = (name, input) =>
  new Promise((resolve) => {
    const [program, ...words] = [...MEMROUTE, "hook", name, "--host", "opencode"]
    const options = { cwd: input.cwd, timeout: 10000, killSignal: "SIGKILL", windowsHide: true }
    const child = execFile(program, words, options, (_, printed) => resolve(printed))
    child.stdin.on("error", () => {}).end(JSON.stringify(input))
  })
    .then((printed) => JSON.parse(printed) ?? {})
    .catch(() => ({}))

export const Memroute = async ({ client, directory }) => {
  // Installed for both the project and the user, only the first to load answers.
  const owners = (globalThis.memrouteBridges ??= {})
  if ((owners[directory] ??= import.meta.url) !== import.meta.url) return {}

  const sessions = new Map()
  const session = (id) => {
    if (!sessions.has(id)) sessions.set(id, { info: client.session.get({ path: { id } }) })
    return sessions.get(id)
  }
  const ask = async (name, sessionID, fields) => {
    const { parentID, agent } = (await session(sessionID).info.catch(() => ({}))).data ?? {}
    const reply = await run(name, { cwd: directory, sessionID, parentID, agent, ...fields })
    const toast = { body: { message: reply.notice, variant: "info" } }
    if (reply.notice) client.tui.showToast(toast).catch(() => {})
    return reply
  }
  const start = (id) => (session(id).start ??= ask("session.start", id))

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const brief = sessionID && (await start(sessionID)).context
      // Some models take only one system message.
      if (brief) system.push([...system.splice(-1), brief].join("\n\n"))
    },
    "command.execute.before": async (input, { parts }) => {
      const { prompt } = await ask("command.execute.before", input.sessionID, input)
      if (prompt) parts.splice(0, parts.length, { type: "text", text: prompt })
      // A command's template is not the person's words, now or in the transcript.
      const typed = `/${input.command} ${prompt ? "" : input.arguments}`
      for (const part of parts) if (part.type === "text") part.metadata = { ...part.metadata, typed }
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await start(sessionID)
      const texts = parts.filter((part) => part.type === "text")
      const { context: text } = await ask("chat.message", sessionID, { parts: texts })
      const id = `${parts.at(-1)?.id ?? "prt_"}m` // parts are sorted by id
      if (text) parts.push({ id, messageID: message.id, sessionID, type: "text", text, synthetic: true })
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const reply = await ask("tool.execute.before", sessionID, { tool, args })
      if (reply.deny) throw new Error(reply.deny)
      if (reply.args && args) Object.assign(args, reply.args)
    },
    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const fields = { tool, args, output: result?.output, exit: result?.metadata?.exit }
      await session(sessionID).pending
      const { context: text } = await ask("tool.execute.after", sessionID, fields)
      if (text && typeof result?.output === "string") result.output += `\n\n${text}`
      else if (text) result?.content?.push({ type: "text", text }) // a server's tool
    },
    event: async ({ event: { type, properties } }) => {
      const { sessionID: id, part } = properties ?? {}
      if (!sessions.has(id)) return
      if (type === "session.compacted") session(id).start = ask(type, id)
      if (type === "session.idle") session(id).pending = ask(type, id)
      if (type === "message.part.updated" && part?.state?.status === "error") {
        const { input: args, error: output } = part.state
        session(id).pending = ask("tool.error", id, { tool: part.tool, args, output })
      }
    },
    dispose: () => Promise.all([...sessions.values()].map((each) => each.pending)),
  }
}
