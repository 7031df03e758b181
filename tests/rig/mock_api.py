"""A scripted Messages API, for Claude Code. See mock_server.py."""

import json
import uuid

from mock_server import MockHandler, serve


def events(model, turn):
    if isinstance(turn, str):
        block = {"type": "text", "text": ""}
        delta, stop = {"type": "text_delta", "text": turn}, "end_turn"
    else:
        call = f"toolu_{uuid.uuid4().hex}"
        block = {"type": "tool_use", "id": call, "name": turn["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
        stop = "tool_use"
    usage = {"input_tokens": 10 if isinstance(turn, str) else turn.get("tokens", 10)}
    usage["output_tokens"] = 1
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    yield "message_start", {"message": {**message, "model": model, "content": [], "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": stop}, "usage": usage}
    yield "message_stop", {}


class Handler(MockHandler):
    def do_POST(self):
        body = self.body()
        if self.path.partition("?")[0] != "/v1/messages":
            self.reply("application/json", json.dumps({"input_tokens": len(body) // 4}))
            return
        request = json.loads(body)
        turn = self.server.next_turn(request, request.get("tools"))
        stream = (
            f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n"
            for name, data in events(request["model"], turn)
        )
        self.reply("text/event-stream", "".join(stream))


if __name__ == "__main__":
    serve(Handler)
