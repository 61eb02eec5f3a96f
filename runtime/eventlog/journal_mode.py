"""Where a database can have a write-ahead log (WAL), which is far faster than SQLite's other journals."""

import os

import psutil

from runtime.system.synced import sync_service

_NETWORK_KINDS = {
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "smbfs",
    "afpfs",
    "afs",
    "webdav",
    "ceph",
    "lustre",
    "fuse.sshfs",
    "fuse.glusterfs",
    "fuse.rclone",
}


def network_disk(path: str) -> str | None:
    """The kind of network file system that the path is on, if it is on one."""
    path = os.path.join(os.path.normcase(os.path.realpath(path)), "")
    if path.startswith("\\\\"):  # Windows resolves a mapped drive to its share
        return "smb"
    kinds = {
        os.path.join(os.path.normcase(mount.mountpoint), ""): mount.fstype for mount in psutil.disk_partitions(all=True)
    }
    innermost = max((folder for folder in kinds if path.startswith(folder)), key=len, default="")
    return kinds[innermost] if kinds.get(innermost) in _NETWORK_KINDS else None


def suits_wal(path: str) -> bool:
    """A WAL needs shared memory, which two PCs do not have. A sync service copies it apart from its file."""
    return not sync_service(path) and not network_disk(path)
