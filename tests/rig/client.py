"""The real Claude Code client, in a sandbox."""

import sys

from rig.mock_server import ADDRESS
from rig.sandbox import Run, Sandbox, texts_in


class ClaudeRun(Run):
    @property
    def contexts(self):
        """All that the model had been told, at each request."""
        return ["\n".join(texts_in(request["messages"])) for request in self.requests]

    @property
    def results(self):
        """Each tool call's result, as (failed, text)."""
        contents = [message["content"] for message in self.requests[-1]["messages"]]
        return [
            (block.get("is_error", False), "\n".join(texts_in(block["content"])))
            for content in contents
            if isinstance(content, list)
            for block in content
            if block["type"] == "tool_result"
        ]


class Client(Sandbox):
    host = "claude"
    mock = "mock_api.py"
    result = ClaudeRun

    def __init__(self, folder):
        super().__init__(folder)
        self.config = self.home / ".claude"
        self.data = self.config / "plugins" / "data" / "memroute-memroute"
        self.environment |= {
            "MEMROUTE_PYTHON": sys.executable,
            "ANTHROPIC_BASE_URL": ADDRESS,
            "ANTHROPIC_API_KEY": "dummy-key-for-the-mock-api",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
