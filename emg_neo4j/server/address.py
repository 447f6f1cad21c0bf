"""How to reach a Neo4j server, from a driver or from Neo4j Browser."""

from urllib.parse import quote, urlencode, urlsplit

from pydantic import Field

from emg_neo4j.trajectory import Frozen


class Address(Frozen):
    """A server's Bolt address and login, and its HTTP address if that is known."""

    uri: str
    username: str
    password: str = Field(repr=False)
    http: str | None = None


def browser_url(http: str, uri: str, query: str) -> str:
    """Neo4j Browser with the address and a first query filled in. A login inside `uri` is left out."""
    parts = urlsplit(uri)
    # Browser decodes the URL before it splits it, so these two would end the query. Cypher reads the escapes.
    query = query.replace("&", r"\u0026").replace("#", r"\u0023")
    fields = {"dbms": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", "cmd": "edit", "arg": query}
    return f"{http.rstrip('/')}/browser/?{urlencode(fields, quote_via=quote)}"
