"""A scripted Gemini API. See mock_server.py."""

import json

from mock_server import MockHandler, serve


class Handler(MockHandler):
    def do_POST(self):
        body, method = self.body(), self.path.partition("?")[0].rpartition(":")[2]
        tokens = len(body) // 4
        if method == "countTokens":
            self.reply("application/json", json.dumps({"totalTokens": tokens}))
            return
        request = json.loads(body)
        turn = self.server.next_turn(request, request.get("tools"))
        part = {"text": turn}
        if not isinstance(turn, str):
            part = {"functionCall": {"name": turn["name"], "args": turn["input"]}}
        answer = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        reply = json.dumps({"candidates": [answer], "usageMetadata": {"promptTokenCount": tokens}})
        if method == "streamGenerateContent":
            self.reply("text/event-stream", f"data: {reply}\n\n")
        else:
            self.reply("application/json", reply)


if __name__ == "__main__":
    serve(Handler)
