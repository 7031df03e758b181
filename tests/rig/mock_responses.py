"""A scripted Responses API, for Codex CLI. See mock_server.py. A call's `input` is a script."""

import json
import uuid

from mock_server import MockHandler, serve


def events(turn):
    new = uuid.uuid4().hex
    if isinstance(turn, str):
        content = [{"type": "output_text", "text": turn}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{new}", "content": content}
    elif isinstance(turn["input"], str):
        item = {"type": "custom_tool_call", "call_id": new, **turn}
    else:
        item = {"type": "function_call", "call_id": new, **turn}
        item["arguments"] = json.dumps(item.pop("input"))
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    yield "response.created", {"response": {"id": new}}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": {"id": new, "usage": usage}}


class Handler(MockHandler):
    def do_POST(self):
        turn = self.server.next_turn(json.loads(self.body()), offers_tools=True)
        stream = (
            f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n"
            for name, data in events(turn)
        )
        self.reply("text/event-stream", "".join(stream))


if __name__ == "__main__":
    serve(Handler)
