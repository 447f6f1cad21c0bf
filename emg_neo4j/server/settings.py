"""What the local server is told: its release, its neo4j.conf and its JVM's options."""

import json
import os
import re

from emg_neo4j.errors import StoreError
from emg_neo4j.server.home import HOST, Home
from emg_neo4j.server.jars import releases
from emg_neo4j.store.queries import query_folder
from emg_neo4j.text import quoted

DEFAULT_RELEASE = "5.26.30"


def release_for(home: Home) -> str:
    """The release that made the home. A newer one would upgrade its store, with no way back."""
    asked = os.environ.get("EMG_NEO4J_VERSION")
    made_by = home.release.read_text(encoding="utf-8").strip() if home.release.exists() else None
    if asked and made_by and asked != made_by:
        raise StoreError(
            f"{home.root} was made by Neo4j {made_by}, not {quoted(asked)}: "
            "unset EMG_NEO4J_VERSION, or set EMG_HOME to another folder."
        )
    release = asked or made_by or DEFAULT_RELEASE
    if release not in releases():
        raise StoreError(
            f"This version of emg-neo4j runs Neo4j {' or '.join(releases())}, not {quoted(release)}: "
            "set EMG_NEO4J_VERSION to one of them, with an EMG_HOME that no other release made."
        )
    return release


def main_class(release: str) -> str:
    return "org.neo4j.server." + ("CommunityEntryPoint" if release.startswith("5.") else "Neo4jCommunity")


def silence(release: str) -> dict[str, str]:
    """The settings that keep a release from sending anything anywhere."""
    settings = {"dbms.usage_report.enabled": "false", "client.allow_telemetry": "false"}
    if not release.startswith("5."):
        # These releases broadcast to the local network by default. 5.26 does not, and has neither setting.
        settings |= {"server.fleet_discovery.enabled": "false", "dbms.fleet_manager.enabled": "false"}
    return settings


def configuration(release: str, bolt_port: int, http_port: int) -> str:
    """The text of neo4j.conf."""
    settings = silence(release) | {
        "server.default_listen_address": HOST,
        "server.default_advertised_address": HOST,
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f":{bolt_port}",
        "server.bolt.advertised_address": f":{bolt_port}",
        "server.http.enabled": "true",
        "server.http.listen_address": f":{http_port}",
        "server.http.advertised_address": f":{http_port}",
        "dbms.security.auth_enabled": "true",
        # Without this, Neo4j Browser loads third-party scripts.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
            f"connect-src 'self' ws://{HOST}:{bolt_port} http://{HOST}:{bolt_port}; frame-ancestors 'none'"
        ),
        "browser.post_connect_cmd": f"style {_style()}",
        "server.directories.import": "import",  # left unset, LOAD CSV can read any of the user's files
        "server.memory.pagecache.size": _size("EMG_NEO4J_PAGE_CACHE", "2g"),
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",  # only backups and clusters need old logs
        "internal.cypher.use_parameter_size": "false",  # or each query is planned again for each size of batch
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # or a stop takes 10 s
    }
    lines = (f"{name}={value}\n" for name, value in settings.items())
    return "# Written anew at every start.\n" + "".join(lines)


def jvm_options() -> list[str]:
    return [
        f"-Xmx{_size('EMG_NEO4J_HEAP', '2g')}",
        "-Xms128m",
        "-XX:+ExitOnOutOfMemoryError",  # the next client starts a sound server
        "-XX:-UsePerfData",
        "-Djava.awt.headless=true",
        "-Djava.net.preferIPv4Stack=true",
        *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")),
    ]


def _style() -> str:
    """Browser's colours and captions, as JSON, because it splits this setting at the sheet's semicolons."""
    sheet = (query_folder() / "explore" / "emg.grass").read_text(encoding="utf-8")
    rules = re.findall(r"([\w.]+) \{(.*?)\n\}", sheet, re.DOTALL)
    return json.dumps({name: dict(re.findall(r'([\w-]+): "?(.*?)"?;', body)) for name, body in rules})


def _size(variable: str, default: str) -> str:
    size = os.environ.get(variable) or default
    if not re.fullmatch("[1-9][0-9]*[mMgG]", size):
        raise StoreError(f"{variable} is {quoted(size)}: set it to a size such as 512m or 4g.")
    return size
