"""The Neo4j Community server that the product runs when the user names none."""

from emg_neo4j.server.address import Address, browser_url
from emg_neo4j.server.leases import Lease
from emg_neo4j.server.local import LocalServer, Status

__all__ = ["Address", "Lease", "LocalServer", "Status", "browser_url"]
