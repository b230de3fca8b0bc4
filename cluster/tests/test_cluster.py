import json
import os
import shutil
import signal
import time

import psutil
import pytest

from plyforge_cluster.local import usable_cores
from plyforge_cluster.workers import Workers

TOTAL = "Nodes searched: 4865609\n"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_worker_a_failed_unit_and_a_damaged_result_leave_the_total_right(run):
    run.plant("kill-1", "fail-2", "damage-4")
    stdout, stderr = run.finish("--workers=2")
    assert stdout.endswith(TOTAL) and "e2e4: 405385\n" in stdout
    assert sorted(path.name for path in run.faults.glob("struck-*")) == [
        "struck-damage-4",
        "struck-fail-2",
        "struck-kill-1",
    ]
    assert "unit 2 failed" in stderr and "the device was lost" in stderr
    assert "its checksum is wrong" in stderr and len(list(run.folder.glob("rejected/000004-*"))) == 1
    assert all(str(run.folder) not in call[1] for call in run.calls()), "workers must need no shared disk"
    listeners = {line.split()[0] for line in run.addresses.read_text().splitlines() if "socket.bind" in line}
    assert len(listeners) >= 3, "the address guard must see the driver and both workers"


def test_statistics_come_back_from_the_workers(run) -> None:
    shutil.rmtree(run.folder)
    run.tool("split", "--depth=5", "--units=3", "--stats", "--dir", run.folder)
    stdout, _ = run.finish("--workers=1")
    assert TOTAL + "Captures: 82719\n" in stdout and "Direct mates: 347\n" in stdout


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 130)])
def test_a_driver_that_died_resumes_and_leaves_no_process(run, ending, status):
    run.plant("hang-3")
    driver = run.start("--workers=2")
    wait_until(lambda: len(run.results()) >= 2 and (run.faults / "hanging").exists())
    family = psutil.Process(driver.pid).children(recursive=True)
    driver.send_signal(ending)
    assert driver.wait(timeout=120) == status
    if shutil.which("setpriv"):
        wait_until(lambda: all(has_ended(process) for process in family))
    else:
        os.kill(int((run.faults / "hanging").read_text()), signal.SIGKILL)

    damaged, *kept = run.results()
    damaged.write_bytes(damaged.read_bytes()[:100])
    (run.faults / "calls").unlink()
    stdout, _ = run.finish("--workers=1")
    assert stdout.endswith(TOTAL)
    assert run.units_called() == sorted(set(range(6)) - {int(path.name[:6]) for path in kept})


def test_a_unit_that_always_fails_gives_no_total_and_spares_the_others(run):
    run.plant("fail-2.always")
    stdout, stderr = run.finish("--workers=1", "--retries=1", status=3)
    assert stdout == "" and "gave up on units 2" in stderr
    assert run.units_called() == [0, 1, 2, 2, 3, 4, 5]
    assert len(run.results()) == 5


def test_a_broken_worker_is_set_aside_and_uses_up_no_retries(run):
    shutil.rmtree(run.folder)
    run.tool("split", "--depth=5", "--units=24", "--dir", run.folder)
    stdout, stderr = run.finish("--adapter=broken", "--adapter=sound", "--retries=0")
    assert stdout.endswith(TOTAL)
    assert stderr.count("is set aside") == 1
    assert sum("--adapter=broken" in call for call in run.calls()) < 12


def test_a_retry_goes_elsewhere_and_the_last_worker_is_never_set_aside():
    workers = Workers()
    workers.present = {"a", "b"}
    assert (workers.allowed(set()), workers.allowed({"a"}), workers.allowed({"a", "b"})) == (None, {"b"}, None)
    assert not any(workers.note_failure("a", 7) for _ in range(5)), "one bad unit says nothing of a worker"
    assert [workers.note_failure("a", unit) for unit in (1, 2, 3)] == [False, True, False]
    assert not any(workers.note_failure("b", unit) for unit in range(5))
    assert workers.allowed({"b"}) == {"b"}
    workers.present = {"a"}
    assert workers.allowed(set()) is None and not workers.is_set_aside("a")


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="only some systems have affinity")
def test_cores_are_counted_by_affinity():
    before = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {min(before)})
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, before)


def test_a_disagreement_is_never_retried(run):
    run.plant("disagree-0")
    stdout, stderr = run.finish("--backend=cpu", status=3)
    assert stdout == "" and "backends disagree" in stderr
    assert run.units_called().count(0) == 1


SCHEDULER = """
import sys
from distributed import Nanny, Scheduler, SpecCluster
options = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
scheduler = {"cls": Scheduler, "options": options | {"port": 0}}
with SpecCluster({"0": {"cls": Nanny, "options": options | {"nthreads": 1}}}, scheduler) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


def test_an_existing_scheduler_confirms_a_sample_with_another_backend(run):
    run.tool("work", run.folder, "--backend=cpu")
    cluster = run.python("-c", SCHEDULER)
    address = cluster.stdout.readline().strip()
    assert address.startswith("tcp://127.0.0.1:")
    stdout, _ = run.finish("--scheduler", address, "--backend=reference", "--confirm=50%", "--format=json")
    record, summary = map(json.loads, stdout.splitlines())
    assert (record["nodes"], summary["confirmed"], len(run.calls())) == ("4865609", 3, 3)
    cluster.communicate(timeout=120)


def test_each_fast_card_gets_one_worker_with_some_cores(run):
    card = {"type": "record", "kind": "discrete", "api": "vulkan", "conformant": True, "fxc": False}
    unlike = [{}, {}, {"api": "dx12"}, {"kind": "software"}, {"kind": "integrated"}, {"conformant": False}]
    records = [{**card, "index": index, **own} for index, own in enumerate([*unlike, {"fxc": True}])]
    (run.faults / "devices").write_text("".join(json.dumps(record) + "\n" for record in records))
    with_two_cards = run.faults / "plyforge"
    with_two_cards.write_text('#!/bin/sh\n[ "$1" = devices ] && exec cat "$FAULTS/devices"\nexec "$PLYFORGE" "$@"\n')
    with_two_cards.chmod(0o755)
    # The cards are not there, so every unit fails; a retry goes to the other worker.
    run.plant(*(f"fail-{unit}.always" for unit in range(6)))
    _, stderr = run.finish("--plyforge", with_two_cards, "--retries=1", status=3)
    assert "2 workers at" in stderr
    assert {word for call in run.calls() for word in call if "adapter" in word} == {"--adapter=0", "--adapter=1"}
    assert all("--backend=hybrid" in call for call in run.calls())


def test_a_finished_or_wrong_folder_starts_no_cluster(run):
    run.tool("work", run.folder)
    assert run.finish()[0].endswith(TOTAL)
    (run.folder / "plan.json").unlink()
    assert "has no plan.json" in run.finish(status=2)[1]
    assert run.addresses.read_text() == ""


WITHOUT_KEYS = """
import socket, ssl
from distributed import Client
from plyforge_cluster.local import local_cluster

def is_let_in(address):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    try:
        with context.wrap_socket(socket.create_connection(("127.0.0.1", int(address.rsplit(":")[-1])))) as stream:
            return bool(stream.recv(1))
    except OSError:
        return False

if __name__ == "__main__":
    with local_cluster([None]) as cluster, Client(cluster) as client:
        workers = client.scheduler_info()["workers"]
        addresses = [cluster.scheduler_address, *workers, *(worker["nanny"] for worker in workers.values())]
        print(client.submit(sum, [1, 2]).result(), [(address[:3], is_let_in(address)) for address in addresses])
"""


def test_the_local_cluster_serves_nobody_without_its_keys(run):
    stdout, stderr = run.python("-c", WITHOUT_KEYS).communicate(timeout=120)
    assert stdout.strip() == f"3 {[('tls', False)] * 3}", stderr
