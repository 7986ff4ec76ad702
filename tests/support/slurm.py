"""A real SLURM cluster on loopback: two nodes of four stand-in GPUs, and accounting in MariaDB."""

import os
import shutil
import socket
import stat
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from random import SystemRandom

import psutil
from helpers import ROOT

DAEMONS = "munged", "mariadbd", "slurmdbd", "slurmctld", "slurmd"
NODES = "one", "two"
# With less patience than a shared cluster asks for, and no retry that could hide a failure.
PROFILE = ["--profile", ROOT / "profiles/slurm", "--retries", "0"]
PROFILE += ["--slurm-init-seconds-before-status-checks", "1"]
SITE = "cluster={account: project, partition: cpus, gpu_partition: gpus, gpu_type: model}"

COMMON = """
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
"""
CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
GresTypes=gpu
KillWait=2
BatchStartTimeout=300
MinJobAge=3600
NodeName=DEFAULT CPUs=6 RealMemory=32000 Gres=gpu:model:4 Features=fast
NodeName=one NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[1]}
NodeName=two NodeHostname={host} NodeAddr=127.0.0.1 Port={ports[2]}
PartitionName=main Nodes=ALL Default=YES
PartitionName=cpus Nodes=ALL
PartitionName=gpus Nodes=ALL
PartitionName=urgent Nodes=ALL PriorityTier=2
"""
ACCOUNTING = """
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort={ports[3]}
AccountingStoragePass={folder}/munge.sock
AccountingStorageEnforce=associations,limits
"""
DATABASE = """
DbdHost={host}
DbdAddr=127.0.0.1
DbdPort={ports[3]}
PidFile={folder}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser=root
"""


def unavailable():
    if missing := [name for name in DAEMONS if not shutil.which(name)]:
        return f"SLURM is not installed: {', '.join(missing)} not found"
    return "starting SLURM needs root" if os.geteuid() else None


def until(condition, seconds=600):
    """Like helpers.wait_for, but sparing with conditions that start a process."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return found


def _free_ports(count):
    """Below those of outgoing connections, which could take one while its daemon is down."""
    lowest = int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])
    ports = set()
    while len(ports) < count:
        port = SystemRandom().randrange(lowest // 2, lowest)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.add(port)
    return [*ports]


class Cluster:
    def __init__(self, folder, accounting):
        self.folder, self.accounting, self.running = folder, accounting, {}
        # What SLURM's commands need to reach it.
        self.environment = {"SLURM_CONF": f"{folder}/slurm.conf"}
        keys = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        self.database = ["--no-defaults", f"--datadir={folder}/database", "--user=root"]
        self.database += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
        local = ["--skip-networking", f"--socket={folder}/db.sock", f"--pid-file={folder}/db.pid"]
        self.commands = {
            "munged": ["munged", "--foreground", "--force", f"--socket={folder}/munge.sock", *keys],
            "mariadbd": ["mariadbd", *self.database, *local],
            "slurmdbd": ["env", f"MYSQL_UNIX_PORT={folder}/db.sock", "slurmdbd", "-D"],
            "slurmctld": ["slurmctld", "-D"],
            **{node: ["slurmd", "-D", "-N", node] for node in NODES},
        }

    def run(self, *command):
        variables = os.environ | self.environment
        options = {"cwd": self.folder, "capture_output": True, "text": True}
        return subprocess.run([*map(str, command)], env=variables, **options)

    def call(self, *command):
        """The output. A daemon that is starting, or short of CPU, is asked again."""
        deadline = time.monotonic() + 120
        while (result := self.run(*command)).returncode:
            assert time.monotonic() < deadline, result
            time.sleep(0.3)
        return result.stdout

    def jobs(self, *fields):
        """All since the start, oldest first."""
        options = "--noheader", "--states=all", "--sort=i", f"--format={'|'.join(fields)}"
        return [line.split("|") for line in self.call("squeue", *options).splitlines()]

    def start(self, name):
        with (self.folder / f"{name}.log").open("a") as log:
            self.running[name] = subprocess.Popen(
                self.commands[name], env=os.environ | self.environment, stdout=log, stderr=log
            )

    def stop(self, name):
        daemon = self.running.pop(name)
        daemon.terminate()
        with suppress(subprocess.TimeoutExpired):
            daemon.wait(60)
        daemon.kill()
        daemon.wait()

    def boot(self):
        self._configure()
        self.call("mungekey", "--create", f"--keyfile={self.folder}/munge.key")
        self.start("munged")
        until((self.folder / "munge.sock").exists)
        if self.accounting:
            self.call("mariadb-install-db", *self.database, "--skip-test-db")
            self.start("mariadbd")
            until((self.folder / "db.sock").exists)
            self.start("slurmdbd")
            self.call("sacctmgr", "--immediate", "add", "cluster", "test")
            self.call("sacctmgr", "--immediate", "add", "account", "project")
            self.call("sacctmgr", "--immediate", "add", "user", "root", "account=project")
        for name in ("slurmctld", *NODES):
            self.start(name)
        until(lambda: self.call("sinfo", "--noheader", "--format=%T").split() == ["idle"])

    def halt(self):
        try:
            if NODES[-1] in self.running:
                self._clear()
        finally:
            for name in reversed(self.commands):
                if name in self.running:
                    self.stop(name)

    def _clear(self):
        """The workflows and jobs that a failed test left, which would outlive the daemons."""
        daemons = {daemon.pid for daemon in self.running.values()}
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                ours = process.environ().get("SLURM_CONF") == self.environment["SLURM_CONF"]
                if ours and process.pid not in daemons and process.name() != "slurmstepd":
                    process.kill()
        if "slurmctld" not in self.running:
            self.start("slurmctld")
        self.call("scancel", "--me")
        until(lambda: not self.call("squeue", "--noheader"), 180)

    def _configure(self):
        folder, host = self.folder, socket.gethostname().split(".")[0]
        values = {"folder": folder, "host": host, "ports": _free_ports(4)}
        config = COMMON + CONFIG + ACCOUNTING * self.accounting
        (folder / "slurm.conf").write_text(config.format(**values))
        (folder / "slurmdbd.conf").write_text((COMMON + DATABASE).format(**values))
        (folder / "slurmdbd.conf").chmod(0o600)
        (folder / "gres.conf").write_text(f"Name=gpu Type=model File={folder}/gpu[0-3]\n")
        for number in range(4):
            os.mknod(folder / f"gpu{number}", stat.S_IFCHR | 0o666, os.makedev(1, 3))


@contextmanager
def cluster(folder, accounting):
    started = Cluster(folder, accounting)
    try:
        started.boot()
        yield started
    finally:
        started.halt()


def freeze(log):
    """Stops the job that writes this log at once, so that it is still there for what follows."""
    frozen = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if Path(f"/proc/{process.pid}/fd/1").readlink() == log.resolve():
                process.suspend()
                frozen.append(process)
    assert frozen
    return frozen
