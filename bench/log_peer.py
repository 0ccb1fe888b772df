"""DuckDB's answer to "median tokens by configuration", straight from a log in the plain layout.

`python -m bench.log_peer LOG` prints it. A task is the rows with one value of `task`, and its
configuration is their `label`.
"""

import json
import sys

import duckdb

# With its format and columns declared, DuckDB samples nothing and converts no text but these.
_MEDIANS = """
SELECT label, median(tokens)
FROM (
    SELECT label, sum(input_tokens + output_tokens) AS tokens
    FROM read_json(
        $log, format = 'newline_delimited', records = true, maximum_object_size = 1048576,
        columns = {task: 'VARCHAR', label: 'VARCHAR', input_tokens: 'INT', output_tokens: 'INT'})
    GROUP BY label, task)
GROUP BY label
"""

if __name__ == "__main__":
    # Given a parameter, DuckDB would first import pandas and NumPy, if they are installed.
    query = _MEDIANS.replace("$log", "'{}'".format(sys.argv[1].replace("'", "''")))
    print(json.dumps(dict(duckdb.sql(query).fetchall())))
