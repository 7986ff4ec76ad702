"""A mend for Snakemake's issue 4166, which pyproject.toml's exact pin makes safe.

When a job must run, Snakemake does not ask whether any job after it must, since all will follow.
Past an ancient input none follows, so targets were left unmade, and the workflow said it was done.
"""

from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

from snakemake.dag import DAG

_update_needrun = DAG.update_needrun


def look_past_ancient_inputs() -> None:
    async def update_needrun(dag: Any, *arguments: Any, **options: Any) -> None:
        def following(depending: Any, first: Any) -> Iterator[Any]:
            waiting, seen = [first], {first}
            while waiting:
                yield (job := waiting.pop())
                for later, files in depending[job].items():
                    if later not in seen and not all(file.is_ancient for file in files):
                        waiting.append(later)
                        seen.add(later)

        with patch.object(dag, "bfs", following):
            await _update_needrun(dag, *arguments, **options)

    DAG.update_needrun = update_needrun
