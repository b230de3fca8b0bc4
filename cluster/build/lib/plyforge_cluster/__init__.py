"""Runs a plyforge plan on Dask distributed."""

from plyforge_cluster.driver import Settings, run_plan
from plyforge_cluster.folder import Folder, Status
from plyforge_cluster.local import local_cluster
from plyforge_cluster.tool import ClusterError

__all__ = ["ClusterError", "Folder", "Settings", "Status", "local_cluster", "run_plan"]
