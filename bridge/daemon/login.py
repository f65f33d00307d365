"""Starting the daemon at login, with a file that each system's own session manager reads."""

import os
import plistlib
import sys
from pathlib import Path

from bridge.editors.launch import SERVE, folder_variables

NAME = "cullbridge"
AGENT = "org.cullbridge.daemon"


def install(platform: str = sys.platform) -> Path:
    path = _file(platform)
    path.parent.mkdir(parents=True, exist_ok=True)
    write = {"win32": _startup_script, "darwin": _launch_agent}.get(platform, _systemd_unit)
    path.write_bytes(write(folder_variables()))
    if write is _systemd_unit:
        # What `systemctl --user enable` does, which needs a running session.
        _link(path).parent.mkdir(exist_ok=True)
        _link(path).unlink(missing_ok=True)
        _link(path).symlink_to(path)
    return path


def remove(platform: str = sys.platform) -> None:
    _link(_file(platform)).unlink(missing_ok=True)
    _file(platform).unlink(missing_ok=True)


def _file(platform: str) -> Path:
    if platform == "win32":
        return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Startup", f"{NAME}.cmd")
    if platform == "darwin":
        return Path.home() / "Library/LaunchAgents" / f"{AGENT}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user", f"{NAME}.service")


def _link(unit: Path) -> Path:
    return unit.parent / "default.target.wants" / unit.name


def _systemd_unit(environment: dict[str, str]) -> bytes:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%") + '"'

    lines = [
        *("[Unit]", "Description=Cullbridge: culls photos as they arrive", ""),
        *("[Service]", f"ExecStart={quoted(sys.executable)} {' '.join(SERVE)}", "Restart=on-failure", "KillMode=mixed"),
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in environment.items()),
        *("", "[Install]", "WantedBy=default.target", ""),
    ]
    return os.fsencode("\n".join(lines))


def _launch_agent(environment: dict[str, str]) -> bytes:
    agent = {"Label": AGENT, "ProgramArguments": [sys.executable, *SERVE], "EnvironmentVariables": environment}
    return plistlib.dumps(agent | {"RunAtLoad": True, "KeepAlive": {"Crashed": True}})


def _startup_script(environment: dict[str, str]) -> bytes:
    """pythonw opens no console. Code page 65001 is UTF-8, for the names of folders."""
    python = Path(sys.executable).with_name("pythonw.exe")
    lines = [
        *("@echo off", "chcp 65001 >nul"),
        *(f'set "{name}={value}"' for name, value in environment.items()),
        f'start "" "{python}" {" ".join(SERVE)}',
    ]
    return "".join(f"{line}\r\n" for line in lines).replace("%", "%%").encode()
