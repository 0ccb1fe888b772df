"""DuckDB's answer to "median tokens by configuration", straight from a runs folder's JSON files.

`python -m bench.peer QUERY FOLDER` prints it. Like `slowtui stats`, each query counts the
analyst's calls, and only the tasks that have a plan.
"""

import json
import sys

import duckdb

# DuckDB's JSON reader. With its columns declared, it samples no file to guess a schema. Without
# `records = true`, the query of one STRUCT column takes about three times as long.
_READ_JSON = """
WITH calls AS (
    SELECT parse_dirpath(filename) AS folder, llm_call_info.total_tokens AS tokens
    FROM read_json(
        [$root || '/*/proposals.json', $root || '/*/votes.json'],
        format = 'array', records = true,
        columns = {llm_call_info: 'STRUCT(total_tokens BIGINT)'})
    UNION ALL
    SELECT parse_dirpath(parse_dirpath(filename)), unnest(llm_calls).total_tokens
    FROM read_json(
        $root || '/*/analyses/*.json',
        format = 'unstructured', records = true,
        columns = {llm_calls: 'STRUCT(total_tokens BIGINT)[]'})
), tasks AS (
    SELECT parse_dirpath(filename) AS folder, configuration_key
    FROM read_json(
        $root || '/*/task.json',
        format = 'unstructured', records = true,
        columns = {configuration_key: 'VARCHAR'})
)
"""

# Each file as one text, with a path picked out of it. It is less obvious, and quicker.
_READ_TEXT = """
WITH calls AS (
    SELECT parse_dirpath(filename) AS folder,
        list_sum((content -> '$[*].llm_call_info.total_tokens')::BIGINT[]) AS tokens
    FROM read_text([$root || '/*/proposals.json', $root || '/*/votes.json'])
    UNION ALL
    SELECT parse_dirpath(parse_dirpath(filename)),
        list_sum((content -> '$.llm_calls[*].total_tokens')::BIGINT[])
    FROM read_text($root || '/*/analyses/*.json')
), tasks AS (
    SELECT parse_dirpath(filename) AS folder, content ->> 'configuration_key' AS configuration_key
    FROM read_text($root || '/*/task.json')
)
"""

_MEDIANS = """
SELECT configuration_key, median(tokens)
FROM tasks JOIN (SELECT folder, sum(tokens) AS tokens FROM calls GROUP BY folder) USING (folder)
WHERE folder IN (SELECT parse_dirpath(file) FROM glob($root || '/*/plan.json'))
GROUP BY configuration_key
"""

QUERIES = {"read_json": _READ_JSON + _MEDIANS, "read_text": _READ_TEXT + _MEDIANS}

if __name__ == "__main__":
    name, root = sys.argv[1:]
    # Given a parameter, DuckDB would first import pandas and NumPy, if they are installed.
    query = QUERIES[name].replace("$root", "'{}'".format(root.replace("'", "''")))
    print(json.dumps(dict(duckdb.sql(query).fetchall())))
