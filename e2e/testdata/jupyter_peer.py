"""Serves the benchmark: times cells on a Jupyter kernel, from Jupyter's own client.

Each request is a line of JSON on standard input, and so is each answer on standard output.
"""

import json
import sys
import time

from jupyter_client.manager import start_new_kernel

manager, client = start_new_kernel()
for line in sys.stdin:
    messages: list[dict[str, dict[str, str]]] = []
    code = json.loads(line)["code"]
    began = time.perf_counter_ns()
    client.execute_interactive(code, store_history=False, output_hook=messages.append)
    took = time.perf_counter_ns() - began
    output = "".join(message["content"].get("text", "") for message in messages)
    print(json.dumps({"output": output, "took": took}), flush=True)
manager.shutdown_kernel(now=True)
