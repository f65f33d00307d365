import os
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from bridge.daemon.folders import Folders
from bridge.daemon.watching.poller import is_on_network
from bridge.store.store import Store


@pytest.mark.skipif(os.name == "nt", reason="POSIX mount points")
def test_the_deepest_mount_says_whether_a_folder_is_on_a_share(monkeypatch):
    table = {"/": "ext4", "/nas": "cifs", "/nas/stick": "exfat", "/cloud": "fuse.sshfs", "/ntfs": "fuseblk"}
    mounts = [SimpleNamespace(mountpoint=point, fstype=kind, opts="rw") for point, kind in table.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    folders = ["/home", "/nas/a", "/nassau", "/nas/stick/a", "/cloud", "/ntfs"]
    assert [folder for folder in folders if is_on_network(Path(folder))] == ["/nas/a", "/cloud"]


def test_watching_a_parent_spares_only_what_was_not_watched_yet(tmp_path):
    (tmp_path / "inner").mkdir()
    with Store() as store:
        folders = Folders(store)
        folders.add(tmp_path / "inner")
        for name in ("old.jpg", "inner/new.jpg"):
            (tmp_path / name).touch()
        folders.add(tmp_path)
        folders.add(tmp_path, watch=False)
        assert folders.roots(watched=True) == [tmp_path]
        assert store.ignored.under(tmp_path) == {str(tmp_path / "old.jpg")}
