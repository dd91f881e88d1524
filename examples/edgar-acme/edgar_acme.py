"""Adds Acme, an invented agent that writes `~/.acme/chats/ID.jsonl`, to edgar."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from edgar import adapter
from edgar.adapter import Block, Message, required

Record = dict[str, Any]


class AcmeReader(adapter.Reader[Any]):
    @classmethod
    def recognises(cls, record: Record) -> bool:
        return "speaker" in record

    def feed(self, record: Record) -> None:
        self.note_folder(record.get("cwd"))
        self.add_messages(record)

    @classmethod
    def decode(cls, record: Record, spill: Any, companions: Sequence[Any] = ()) -> list[Message]:
        speaker, time = required(record, "speaker", str), adapter.read_time(record.get("timestamp"))
        if speaker == "person":
            return [adapter.prompt([Block("typed", required(record, "text", str))], time)]
        if speaker == "tool":
            call_id, output = required(record, "id", str), required(record, "output", str)
            call = adapter.tool_call(call_id, record.get("tool"), record.get("input"))
            result = adapter.tool_result(call_id, output, record.get("failed"))
            return [Message("assistant", [call], time), Message("tool", [result], time)]
        return [Message("assistant", [Block("reply", required(record, "text", str))], time)]


class Acme(adapter.Agent):
    description = adapter.Description(
        name="acme",
        title="Acme",
        program="acme",
        shell=adapter.ShellMarks(("ACME_AGENT",)),
        folder_variables={"ACME_HOME": ".acme"},
    )

    def folders(self) -> list[Path]:
        return [self.folder_from("ACME_HOME") / "chats"]

    def paths(self, folder: Path) -> Iterable[str]:
        return map(str, folder.glob("*.jsonl"))

    def sources(self, path: str) -> list[adapter.Source]:
        return self.file_source(path, Path(path).stem)

    def reader(self) -> type[AcmeReader]:
        return AcmeReader

    def resume_command(self, session_id: str, path: str) -> list[str]:
        return [self.program, f"--chat={session_id}"]
