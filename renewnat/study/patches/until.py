"""With `--until RULE`, Snakemake starts no job after one of that rule, though it has planned them.

Here a rule recurs: the teacher's text is binarized, and later the students'. By then the graph
holds only the jobs that lead to that rule, so all of them may go on.
"""

from typing import Any

from snakemake.dag import DAG

_finish = DAG.finish


def go_on_after_until_jobs() -> None:
    async def finish(dag: Any, *arguments: Any, **options: Any) -> Any:
        until = dag.untilrules, dag.untilfiles
        dag.untilrules, dag.untilfiles = set(), set()
        try:
            return await _finish(dag, *arguments, **options)
        finally:
            dag.untilrules, dag.untilfiles = until

    DAG.finish = finish
