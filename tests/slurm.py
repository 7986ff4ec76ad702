"""A real SLURM cluster of one node, on loopback, with four stand-in GPUs."""

import os
import shutil
import socket
import stat
import subprocess
from contextlib import ExitStack, contextmanager

from helpers import wait_for

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
GresTypes=gpu
KillWait=2
MinJobAge=3600
NodeName={host} NodeAddr=127.0.0.1 CPUs=6 RealMemory=32000 Gres=gpu:model:4
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=cpus Nodes=ALL State=UP
PartitionName=gpus Nodes=ALL State=UP
"""


def unavailable():
    if missing := [name for name in ("slurmctld", "slurmd", "munged") if not shutil.which(name)]:
        return f"SLURM is not installed: {', '.join(missing)} not found"
    return "starting SLURM needs root" if os.geteuid() else None


def _script(file, line):
    file.write_text(f"#!/bin/sh\n{line}\n")
    file.chmod(0o755)


@contextmanager
def cluster(folder):
    """Yields the environment in which SLURM's commands reach it."""
    with ExitStack() as free:
        sockets = [free.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        ports = [each.getsockname()[1] for each in sockets]
    host, conf = socket.gethostname().split(".")[0], folder / "slurm.conf"
    conf.write_text(CONFIG.format(host=host, ports=ports, folder=folder))
    (folder / "gres.conf").write_text(f"Name=gpu Type=model File={folder}/gpu[0-3]\n")
    for number in range(4):
        os.mknod(folder / f"gpu{number}", stat.S_IFCHR | 0o666, os.makedev(1, 3))
    (folder / "bin").mkdir()
    # The plug-in strips SLURM_CONF before its srun, and there is no database to list accounts.
    _script(folder / "bin/srun", f'SLURM_CONF={conf} exec {shutil.which("srun")} "$@"')
    _script(folder / "bin/sacctmgr", "echo project")
    environment = {"SLURM_CONF": str(conf), "PATH": f"{folder}/bin:{os.environ['PATH']}"}

    def call(*command):
        options = {"env": os.environ | environment, "capture_output": True, "text": True}
        return subprocess.run(command, **options).stdout

    with ExitStack() as daemons:

        def start(*command):
            log = daemons.enter_context((folder / f"{command[0]}.log").open("w"))
            daemon = subprocess.Popen(command, env=os.environ | environment, stdout=log, stderr=log)
            daemons.enter_context(daemon)
            daemons.callback(daemon.terminate)
            return daemon

        call("mungekey", "--create", f"--keyfile={folder}/munge.key")
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        munged = start("munged", "--foreground", "--force", f"--socket={folder}/munge.sock", *files)
        wait_for((folder / "munge.sock").exists, munged, 30)
        start("slurmctld", "-D")
        slurmd = start("slurmd", "-D")
        wait_for(lambda: "idle" in call("sinfo", "--noheader", "--format=%T"), slurmd, 60)
        daemons.callback(wait_for, lambda: not call("squeue", "--noheader"), slurmd, 120)
        daemons.callback(call, "scancel", "--me")
        yield environment, call
