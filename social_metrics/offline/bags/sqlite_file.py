"""rosbag2's SQLite files, from Foxy on."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from social_metrics.offline.bags.storage import Channel, Damage, Record, Storage, parse_qos

MAGIC = b"SQLite format 3\0"


class SqliteFile(Storage):
    """Raises Damage on opening unless SQLite can list every message."""

    def __init__(self, path: Path, report: Callable[[str], None], is_copy: bool = False) -> None:
        super().__init__(path, report)
        # Even in read-only mode SQLite makes files beside a database, unless it is declared immutable.
        self._database = sqlite3.connect(path.resolve().as_uri() + ("" if is_copy else "?immutable=1"), uri=True)
        try:
            self._list_channels()
        except (sqlite3.DatabaseError, UnicodeDecodeError, TypeError) as error:
            self.close()
            raise Damage(f"is damaged ({error})") from error

    def _list_channels(self) -> None:
        query = self._database.execute
        tables = {name for (name,) in query("SELECT name FROM sqlite_master")}
        if not {"topics", "messages"} <= tables:
            raise Damage("is a database, but not one of rosbag2")
        layouts = {}
        if "message_definitions" in tables:
            columns = "topic_type, encoded_message_definition"
            layouts = dict(query(f"SELECT {columns} FROM message_definitions WHERE encoding = 'ros2msg'"))
        for number, topic, type_name, encoding, *rest in query("SELECT * FROM topics"):
            qos = parse_qos(str(rest[0])) if rest else ()
            self.channels[number] = Channel(topic, type_name, encoding, layouts.get(type_name, ""), qos)
        summary = "SELECT topic_id, count(*), min(timestamp), max(timestamp) FROM messages GROUP BY topic_id"
        for number, count, start, end in query(summary):
            if number in self.channels:
                self.channels[number].count = count
                self.start, self.end = min(self.start, start), max(self.end, end)

    def records(self, channels: Collection[int]) -> Iterator[Record]:
        # Each message is fetched apart, so that the sort never holds clouds and a bad page costs only its own rows.
        wanted = ",".join(map(str, channels))
        listing = f"SELECT timestamp, id, topic_id FROM messages NOT INDEXED WHERE topic_id IN ({wanted}) ORDER BY 1, 2"
        for time, row, channel in self._database.execute(listing):
            try:
                found = self._database.execute("SELECT data FROM messages WHERE id = ?", (row,)).fetchone()
            except sqlite3.DatabaseError as error:
                self.report(f"is damaged ({error})")
                continue
            if found and isinstance(found[0], bytes):
                yield time, channel, found[0]

    def close(self) -> None:
        self._database.close()
