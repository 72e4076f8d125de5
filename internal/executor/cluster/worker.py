"""Runs one job of autoresearch on a worker. It needs Linux and Python 3.6.

The order comes as base64 JSON, in AUTORESEARCH_ORDER or in the file "order". All
that the daemon learns is written to stdout as numbered frames, one a line. The
command writes only to pipes, whose content travels encoded within those frames.
"""

import base64
import collections
import ctypes
import hashlib
import itertools
import json
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
import zlib
from typing import IO, Any, Callable, Dict, Iterator, List, Optional, Tuple

MB = 1 << 20
# Of each stream, the start and the end are sent, and the lines of metrics between.
HEAD, TAIL, METRIC_LINES, LONGEST_LINE = 8 * MB, 2 * MB, 16 * MB, 64 << 10
SETUP_TAIL = 64 << 10
MOST_CHANGED = 100
# Seconds. LINGER lets a tee that the shell left behind write its last line.
FLUSH, LINGER, GRACE, KILL_LIMIT, WEIGH, BEAT = 0.2, 0.5, 2.0, 60.0, 1.0, 60.0
# A file's times advance in steps shorter than this.
TICK = 0.02
# A job that was suspended has a false wall time, so that ends it too.
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGTSTP, signal.SIGCONT)
PR_SET_CHILD_SUBREAPER = 36

Environment = Dict[bytes, bytes]
Order = Dict[str, Any]


class Unfit(Exception):
    """This worker cannot run the job."""


class Stopped(Exception):
    """The cluster has ended the job."""


class Frames:
    """The way back to the daemon."""

    def __init__(self) -> None:
        self.count = 0
        self.lock = threading.Lock()

    def send(self, **frame: Any) -> None:
        with self.lock:
            self.count += 1
            line = "@autoresearch {}\n".format(json.dumps(dict(frame, n=self.count))).encode()
            while line:
                line = line[os.write(1, line):]

    def beat(self) -> None:
        """Sends signs of life for ever."""
        while True:
            time.sleep(BEAT)
            self.send()

    def send_data(self, data: bytes, **frame: Any) -> None:
        for at in range(0, len(data), MB):
            self.send(data=base64.b64encode(zlib.compress(data[at:at + MB], 1)).decode(), **frame)


class Stream:
    """Bounds one stream of output. One thread writes to it, and another takes."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.ready, self.tail = bytearray(), bytearray()
        self.in_head = True
        self.passed = self.kept = self.dropped = 0

    def write(self, data: bytes) -> None:
        with self.lock:
            self.tail += self.pass_head(data) if self.in_head else data
            if len(self.tail) > 2 * TAIL:
                self.sift()

    def pass_head(self, data: bytes) -> bytes:
        """Passes on what belongs to the head, which ends with a line, and returns the rest."""
        line_end = re.compile(b"[\r\n]").search(data, max(0, HEAD - self.passed))
        size = line_end.end() if line_end else len(data)
        self.ready += data[:size]
        self.passed += size
        if line_end or self.passed > HEAD + LONGEST_LINE:
            self.in_head = False
        return data[size:]

    def sift(self) -> None:
        """Drops the older part of the tail, but for its lines of metrics."""
        size = len(self.tail) - TAIL
        line_start = max(self.tail.rfind(end, size - LONGEST_LINE, size) for end in (b"\n", b"\r")) + 1
        old = bytes(self.tail[:line_start or size])
        del self.tail[:len(old)]
        if not self.dropped:
            self.ready += b"\n"
        self.dropped += len(old)
        if self.overflowed() or b"METRIC" not in old and b"CASE" not in old:
            return
        for line in old.splitlines():
            if b"METRIC" in line or b"CASE" in line:
                self.ready += line[:LONGEST_LINE] + b"\n"
                self.kept += min(len(line), LONGEST_LINE) + 1

    def overflowed(self) -> bool:
        return self.kept > METRIC_LINES

    def close(self) -> None:
        with self.lock:
            if self.dropped:
                self.ready += "[{} bytes were left out on the worker, but for lines of metrics]\n".format(self.dropped).encode()
            self.ready += self.tail
            del self.tail[:]

    def take(self) -> bytes:
        with self.lock:
            data = bytes(self.ready)
            del self.ready[:]
        return data


def read(path: str) -> bytes:
    """Returns a small file, or nothing if it is gone."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def descendants() -> Dict[int, int]:
    """Returns the resident bytes of each process below this one."""
    children = collections.defaultdict(list)  # type: Dict[int, List[Tuple[int, int]]]
    for name in filter(str.isdigit, os.listdir("/proc")):
        fields = read("/proc/{}/stat".format(name)).rpartition(b")")[2].split()
        if fields:
            children[int(fields[1])].append((int(name), int(fields[21]) * os.sysconf("SC_PAGESIZE")))
    found = children.pop(os.getpid(), [])
    for pid, _ in found:
        found.extend(children.pop(pid, []))
    return dict(found)


def signal_descendants(number: int) -> None:
    for pid in descendants():
        try:
            os.kill(pid, number)
        except OSError:
            pass


def holds_more_than(limit: int) -> bool:
    """Weighs the job. Shared pages count once, and mapped files not at all."""
    resident = descendants()
    if sum(resident.values()) <= limit:
        return False
    rollups = b"".join(read("/proc/{}/smaps_rollup".format(pid)) for pid in resident)
    shares = re.findall(rb"Pss_(?:Anon|Shmem): +(\d+)", rollups) or re.findall(rb"\nPss: +(\d+)", rollups)
    return sum(map(int, shares)) << 10 > limit


def in_background(work: Callable[..., None], *args: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


def pump(pipe: IO[bytes], stream: Stream) -> None:
    for data in iter(lambda: os.read(pipe.fileno(), MB), b""):
        stream.write(data)


class Command:
    """A shell command, with all the processes that it starts."""

    def __init__(self, line: str, env: Environment) -> None:
        self.streams = {"stdout": Stream(), "stderr": Stream()}
        self.exited = threading.Event()
        self.code = self.peak = 0
        self.wall = self.cpu = 0.0
        self.started = time.monotonic()
        self.shell = subprocess.Popen(
            [shutil.which("bash") or "/bin/sh", "-c", "--", line.encode()], env=env, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.reaper = in_background(self.reap)
        self.pumps = [in_background(pump, getattr(self.shell, name), stream) for name, stream in self.streams.items()]

    def reap(self) -> None:
        """Returns once no process is left, since orphans become children of this one."""
        while True:
            try:
                pid, status, usage = os.wait4(-1, 0)
            except ChildProcessError:
                return
            self.cpu += usage.ru_utime + usage.ru_stime
            self.peak = max(self.peak, usage.ru_maxrss << 10)
            if pid == self.shell.pid and not self.exited.is_set():
                self.wall = time.monotonic() - self.started
                self.code = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
                self.shell.returncode = self.code
                self.exited.set()

    def gone_within(self, seconds: float) -> bool:
        self.reaper.join(seconds)
        return not self.reaper.is_alive()

    def end(self) -> None:
        if not self.gone_within(LINGER if self.exited.is_set() else 0):
            signal_descendants(signal.SIGTERM)
            signal_descendants(signal.SIGCONT)
            self.gone_within(GRACE)
        deadline = time.monotonic() + KILL_LIMIT
        while not self.gone_within(0.01):
            if time.monotonic() > deadline:
                raise Unfit("the processes {} survive SIGKILL".format(sorted(descendants())))
            signal_descendants(signal.SIGKILL)
        for thread in self.pumps:
            thread.join(GRACE)  # longer only if the pipe was handed to an outsider
        for stream in self.streams.values():
            stream.close()


def native(name: str) -> str:
    """Turns a path of the order into one of this process, whatever its locale."""
    return os.fsdecode(name.encode())


def portable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def fingerprint(path: str) -> Optional[Tuple[int, bytes]]:
    try:
        mode = os.lstat(path).st_mode
        digest = hashlib.sha256(os.readlink(os.fsencode(path)) if stat.S_ISLNK(mode) else b"")
        if stat.S_ISREG(mode):
            with open(path, "rb") as file:
                for block in iter(lambda: file.read(MB), b""):
                    digest.update(block)
        return stat.S_IFMT(mode), digest.digest()
    except OSError:
        return None


def stamp(path: str) -> Optional[Tuple[int, ...]]:
    """Returns what any write to a file changes, even one that is undone."""
    try:
        info = os.lstat(path)
    except OSError:
        return None
    return info.st_mode, info.st_mtime_ns, info.st_ctime_ns


def regular_files(top: str, look: Callable[[str], os.stat_result]) -> Iterator[Tuple[str, os.stat_result]]:
    """Yields the regular files at or under top, which may be a link."""
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(top) for name in names)
    for path in paths if os.path.isdir(top) else [os.path.realpath(top) if look is os.lstat else top]:
        try:
            info = look(path)
        except OSError:
            continue
        if stat.S_ISREG(info.st_mode):
            yield os.path.normpath(path), info


def sizes(names: List[str]) -> Dict[str, int]:
    return {
        name: sum(info.st_size for _, info in regular_files(native(name), os.lstat))
        for name in names if os.path.exists(native(name))
    }


def artifacts(patterns: List[Dict[str, str]]) -> Dict[str, Tuple[int, ...]]:
    """Returns the files that the patterns cover, with what a write would change."""
    return {
        portable(path): (info.st_size, info.st_ino, info.st_mtime_ns, info.st_ctime_ns)
        for pattern in patterns for path, info in regular_files(native(pattern["base"]), os.stat)
        if re.match(pattern["regexp"], portable(path), re.DOTALL)
    }


def list_gpus() -> List[Tuple[str, str, str]]:
    """Returns the number, UUID and model of each GPU, and of each MIG instance, which has no number."""
    try:  # it fails if one GPU is lost, and still lists the others
        listing = subprocess.run(["nvidia-smi", "-L"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, timeout=60).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    gpus, card = [], ""
    line = r"^\s*(?:GPU (\d+): (.+?)|(MIG \S+) +Device +\d+:) +\(UUID: *(\S+)\)"
    for number, model, part, uuid in re.findall(line, listing.decode(errors="replace"), re.M):
        card = model or card
        gpus.append((number, uuid, model or card + " " + part))
    return gpus


def gpu_models(env: Environment) -> List[str]:
    """Names the job's GPUs. CUDA_VISIBLE_DEVICES ends at the first entry that is none."""
    visible = env.get(b"CUDA_VISIBLE_DEVICES")
    gpus = [] if visible == b"" else list_gpus()
    if visible is None or not gpus:
        return [model for _, _, model in gpus]
    models = sorted({model for _, _, model in gpus})
    # By default CUDA numbers the fastest first, and it counts MIG instances in a way of its own.
    numbered = env.get(b"CUDA_DEVICE_ORDER") == b"PCI_BUS_ID" and all(number for number, _, _ in gpus)
    devices = map(str.strip, visible.decode(errors="replace").split(","))
    return [
        next((model for number, uuid, model in gpus if (numbered and device == number if device.isdigit() else uuid.startswith(device))),
             models[0] if len(models) == 1 else "GPU {} among {}".format(device, " and ".join(models)))
        for device in itertools.takewhile(re.compile(r"\d|GPU-|MIG-").match, devices)
    ]


def hardware(order: Order, env: Environment) -> str:
    about = read("/proc/cpuinfo").decode(errors="replace")
    model = re.search(r"^model name\s*: (.*)", about, re.M) or re.search(r"^(CPU part\s*: .*)", about, re.M)
    cpu = " ".join(model.group(1).split()) if model else os.uname().machine
    kinds = [(cpu, order["cpus"] or int(env.get(b"SLURM_CPUS_ON_NODE", b"1")))]
    return ", ".join("{1} x {0}".format(*kind) for kind in sorted(collections.Counter(gpu_models(env)).items()) + kinds)


def environment(order: Order) -> Environment:
    """Returns the command's. Python has changed os.environ, so the original is read."""
    entries = read("/proc/self/environ").split(b"\0") + [base64.b64decode(entry) for entry in order["env"]]
    env = {name: value for name, _, value in (entry.partition(b"=") for entry in entries) if name}
    for name in ["AUTORESEARCH_ORDER", "PWD", "OLDPWD"] + order["withheld"]:
        env.pop(name.encode(), None)
    if b"RAY_JOB_CONFIG_JSON_ENV_VAR" in env:
        config = json.loads(env[b"RAY_JOB_CONFIG_JSON_ENV_VAR"].decode())
        config.get("runtime_env", {}).get("env_vars", {}).pop("AUTORESEARCH_ORDER", None)
        env[b"RAY_JOB_CONFIG_JSON_ENV_VAR"] = json.dumps(config).encode()
    return env


class Job:
    """The steps of an order, from the tree to the exit."""

    def __init__(self, order: Order, frames: Frames, stop: threading.Event) -> None:
        self.order, self.frames, self.stop = order, frames, stop
        self.env = environment(order)

    def run(self, tree: str) -> Dict[str, Any]:
        for target in self.order["linked"]:
            if not os.path.exists(native(target)):
                raise Unfit("it does not see {}, which is linked into the job; put that on shared storage, or set link".format(target))
        names = [portable(os.fsdecode(name)) for name in read("guarded").split(b"\0") if name]
        paths = {name: os.path.join(tree, native(name)) for name in names}
        contents = {name: fingerprint(paths[name]) for name in names}
        directory = os.path.join(tree, native(self.order["dir"]))
        os.makedirs(directory, exist_ok=True)
        os.chdir(directory)
        failure = self.set_up()
        stamps = {name: stamp(paths[name]) for name in names}
        time.sleep(TICK)
        result = failure or self.measure()
        intact = {name for name in names if fingerprint(paths[name]) == contents[name]}
        result["changed"] = [name for name in names if name not in intact][:MOST_CHANGED]
        result["touched"] = [name for name in names if name in intact and stamp(paths[name]) != stamps[name]][:MOST_CHANGED]
        return result

    def set_up(self) -> Optional[Dict[str, Any]]:
        """Returns the job's exit if setup fails. Only then is its output of interest."""
        if not self.order["setup"]:
            return None
        output = bytearray()

        def keep(_: str, data: bytes) -> None:
            output.extend(data)
            del output[:-SETUP_TAIL]

        more = {b"AUTORESEARCH_CHECKOUT": self.order["checkout"].encode()} if self.order["checkout"] else {}
        result = self.supervise(self.order["setup"], {**self.env, **more}, 0, keep)
        if result["code"] == 0:
            return None
        self.frames.send_data(bytes(output), stream="stderr")
        return {"code": result["code"], "in_setup": True, "note": result["note"]}

    def measure(self) -> Dict[str, Any]:
        before = artifacts(self.order["artifacts"])
        result = self.supervise(self.order["command"], self.env, self.order["timeout"], lambda name, data: self.frames.send_data(data, stream=name))
        result["sizes"] = sizes(self.order["sizes"])
        if result["code"] == 0 and not result["timed_out"]:
            written = {name: now for name, now in artifacts(self.order["artifacts"]).items() if before.get(name) != now}
            result.update(self.deliver(sorted(written), sum(now[0] for now in written.values())))
        return result

    def deliver(self, names: List[str], size: int) -> Dict[str, Any]:
        """Sends artifacts, or only names them where the daemon can read the tree."""
        room = self.order["artifact_room"]
        if not room:
            return {"artifacts": names, "dir": portable(os.getcwd())}
        if size > room:
            note = "the artifacts have {} bytes, and only {} MB can come back from this cluster; have the harness store them elsewhere"
            return {"code": 1, "note": note.format(size, room // MB)}
        for name in names:
            self.frames.send(file=name, mode=os.stat(native(name)).st_mode & 0o777)
            self.frames.send_data(read(native(name)), file=name)
        return {}

    def supervise(self, line: str, env: Environment, timeout: float, output: Callable[[str, bytes], None]) -> Dict[str, Any]:
        def flush() -> None:
            for name, stream in command.streams.items():
                output(name, stream.take())

        self.heed_stop(0)
        command = Command(line, env)
        try:
            cause = self.watch(command, timeout, flush)
        finally:
            command.end()
        flush()
        # The cluster signals all of a job's processes, in no set order.
        self.heed_stop(FLUSH if command.code and not cause else 0)
        result = {"code": command.code, "timed_out": cause == "time", "note": "",
                  "wall": command.wall, "cpu": command.cpu, "peak_memory": command.peak}
        if cause == "memory":
            result.update(code=128 + signal.SIGKILL, note="out of memory: the job held more than the {} MB that it asked for".format(self.order["memory"] // MB))
        elif any(stream.overflowed() for stream in command.streams.values()):
            result.update(code=command.code or 1, note="the command printed over {} MB of lines of metrics; print fewer".format(METRIC_LINES // MB))
        return result

    def watch(self, command: Command, timeout: float, flush: Callable[[], None]) -> str:
        """Returns once the command is over or must be ended, and names any limit that it has hit."""
        deadline = command.started + (timeout or float("inf"))
        weighed = command.started
        while not command.exited.wait(max(0.0, min(FLUSH, deadline - time.monotonic()))) and not self.stop.is_set():
            if time.monotonic() >= deadline:
                return "time"
            if self.order["memory"] and time.monotonic() >= weighed + WEIGH:
                weighed = time.monotonic()
                if holds_more_than(self.order["memory"]):
                    return "memory"
            flush()
        return ""

    def heed_stop(self, patience: float) -> None:
        if self.stop.wait(patience):
            raise Stopped()


def unpack(scratch: str) -> str:
    """Returns the job's tree. The archive's own directory is shared by all jobs of its commit."""
    if not os.path.exists("tree.tar"):
        return os.path.abspath("tree")
    os.mkdir(scratch, 0o700)
    with tarfile.open("tree.tar") as archive:
        if hasattr(tarfile, "fully_trusted_filter"):
            archive.extraction_filter = tarfile.fully_trusted_filter  # a commit's links may lead anywhere
        now = time.time()
        for member in archive:
            member.mtime, member.uid, member.gid = now, os.getuid(), os.getgid()
            archive.extract(member, scratch)
    return scratch


def serve(stop: threading.Event) -> int:
    began, frames = time.monotonic(), Frames()
    scratch = os.path.join(tempfile.gettempdir(), "autoresearch-" + os.urandom(8).hex())
    try:
        if not sys.platform.startswith("linux") or ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
            raise Unfit("it cannot track a job's processes, which needs Linux")
        order = json.loads(base64.b64decode(os.environ.get("AUTORESEARCH_ORDER") or read("order")).decode())
        job = Job(order, frames, stop)
        frames.send(site={"place": os.environ.get("SLURMD_NODENAME") or os.uname().nodename, "hardware": hardware(order, job.env)})
        in_background(frames.beat)
        result = job.run(unpack(scratch))
        frames.send(exit=dict(result, held=time.monotonic() - began))
        return 0
    except Stopped:
        frames.send(stopped=True)
    except (Unfit, OSError, ValueError, tarfile.TarError) as error:
        frames.send(unfit=str(error))
    finally:
        remove(scratch)
    return 1


def remove(tree: str) -> None:
    for parent, names, _ in os.walk(tree):
        for path in (os.path.join(parent, name) for name in names):
            if not os.path.islink(path) and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
                os.chmod(path, 0o700)
    shutil.rmtree(tree, ignore_errors=True)


def main() -> int:
    """Serves from a child in a session of its own, which cleans up even after a SIGKILL of this group."""
    stop = threading.Event()
    watched, held = os.pipe()
    # A handler must take no lock, so it only wakes a thread of the child.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    alarm, bell = os.pipe()
    os.set_blocking(bell, False)
    signal.set_wakeup_fd(bell)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    child = os.fork()
    if child:
        return 1 if os.waitpid(child, 0)[1] else 0

    def stop_after(pipe: int) -> None:
        os.read(pipe, 1)
        stop.set()

    os.setsid()
    os.close(held)
    in_background(stop_after, watched)
    in_background(stop_after, alarm)
    return serve(stop)


if __name__ == "__main__":
    sys.exit(main())
