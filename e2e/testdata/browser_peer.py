"""Serves the benchmark: times browser-use's page state, and counts tokens.

Each request is a line of JSON on standard input, and so is each answer on standard output.
"""

import asyncio
import json
import sys
import time

from browser_use import BrowserSession
from rs_bpe.bpe import openai


async def serve(address: str) -> None:
    session = BrowserSession(
        cdp_url=address, viewport={"width": 1280, "height": 900}, enable_default_extensions=False
    )
    await session.start()
    while line := await asyncio.to_thread(sys.stdin.readline):
        request = json.loads(line)
        answer: dict[str, object] = {}
        if "open" in request:
            await session.navigate_to(request["open"])
        elif "count" in request:
            answer["tokens"] = openai.o200k_base().count(request["count"])
        else:
            began = time.perf_counter_ns()
            state = await session.get_browser_state_summary(
                include_screenshot=request["screenshot"]
            )
            answer["output"] = state.dom_state.llm_representation()
            answer["took"] = time.perf_counter_ns() - began
            answer["pictured"] = bool(state.screenshot)
        print(json.dumps(answer), flush=True)


asyncio.run(serve(sys.argv[1]))
