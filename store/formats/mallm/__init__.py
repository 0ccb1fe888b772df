"""MALLM (Multi-Agent-LLMs/mallm). A file is a list of discussions, or one, and each is a run.

Agents speak in turn (`globalMemory`), and may vote after any round (`votesEachTurn`).
"""
