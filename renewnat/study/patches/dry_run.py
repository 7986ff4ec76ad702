"""A dry run swaps the executor for a local one, so the rules would show a laptop's requests."""

from typing import Any

from snakemake.api import DAGApi
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

_execute = DAGApi.execute_workflow


def remember_the_real_executor() -> None:
    """Sets `workflow.is_for_cluster`, before any rule is asked for its resources."""

    def execute(api: Any, executor: str = "local", *arguments: Any, **options: Any) -> Any:
        plugin = ExecutorPluginRegistry().get_plugin(executor)
        api.workflow_api._workflow.is_for_cluster = not plugin.common_settings.local_exec
        return _execute(api, executor, *arguments, **options)

    DAGApi.execute_workflow = execute
