"""With `--until RULE`, Snakemake starts no job after one of that rule, though it has planned them.

Here a rule recurs: the teacher's text is binarized, and later the students'. By then the graph
holds only the jobs that lead to that rule, so all of them may go on.
"""

from typing import Any
from unittest.mock import patch

from snakemake.dag import DAG

_finish = DAG.finish


def go_on_after_until_jobs() -> None:
    async def finish(dag: Any, *arguments: Any, **options: Any) -> Any:
        with patch.object(dag, "in_until", lambda job: False):
            return await _finish(dag, *arguments, **options)

    DAG.finish = finish
