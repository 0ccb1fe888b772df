"""Any council's log, read by a mapping: a few lines of TOML that say where things are.

`mapping` reads the rules, and `paths` follows them. `tasks` finds a log's tasks and `messages`
what was said in them. `run` makes a `Run` of each task, from its `replies`, `ballots`, `outcome`,
`scoring` and `other_fields`. `known` applies a mapping to the other formats, and `unmatched`
reports the rules that found nothing.
"""
