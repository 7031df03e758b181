"""A scripted Chat Completions API. See mock_server.py."""

import json
import uuid

from mock_server import MockHandler, serve


class Handler(MockHandler):
    def do_POST(self):
        request = json.loads(self.body())
        turn = self.server.next_turn(request, request.get("tools"))
        message, ending = {"role": "assistant", "content": turn}, "stop"
        if not isinstance(turn, str):
            function = {"name": turn["name"], "arguments": json.dumps(turn["input"])}
            call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
            message, ending = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
        usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
        key = "delta" if request.get("stream") else "message"
        choice = {"index": 0, key: message, "finish_reason": ending}
        head = {"id": uuid.uuid4().hex, "created": 0, "model": "mock", "usage": usage}
        reply = json.dumps({**head, "choices": [choice]})
        if request.get("stream"):
            self.reply("text/event-stream", f"data: {reply}\n\ndata: [DONE]\n\n")
        else:
            self.reply("application/json", reply)


if __name__ == "__main__":
    serve(Handler)
