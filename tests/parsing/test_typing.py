import subprocess
import sys
from pathlib import Path

PROGRAM = """
from typing import Any, Literal, assert_type
from pydantic import BaseModel
from atomic_schemas import ChatInputSchema, Orchestrator, StreamParser, parse, try_parse
from atomic_schemas.testing import sample

class Pet(BaseModel):
    name: str

assert_type(parse("", Pet), Pet)
assert_type(parse(b"", list[Pet]), list[Pet])
assert_type(parse("", Pet | None), Pet | None)
assert_type(parse("", Literal["a", "b"]), Literal["a", "b"])
assert_type(StreamParser(Pet).close(), Pet)
assert_type(parse("", ChatInputSchema).model_dump_json(), str)
assert_type(sample(Pet), Pet)

async def ask(client: Any) -> None:
    assert_type((await Orchestrator(client=client, model="m").process("")).unwrap(), str)
    assert_type((await Orchestrator(client=client, model="m", output_schema=Pet).process("")).unwrap(), Pet)

result = try_parse("", Pet)
if result.ok:
    assert_type(result.value, Pet)
else:
    assert_type(result.error.feedback(), str)
"""


def test_the_result_is_typed_as_the_target(tmp_path, monkeypatch):
    (tmp_path / "program.py").write_text(PROGRAM)
    # Following the catalogue into the agent framework would take half a minute.
    (tmp_path / "mypy.ini").write_text("[mypy]\n[mypy-atomic_agents.*,instructor.*,openai.*]\nfollow_imports = skip")
    monkeypatch.chdir(Path(__file__).parents[2])
    options = ["--follow-imports=silent", f"--config-file={tmp_path}/mypy.ini", f"--cache-dir={tmp_path}"]
    command = [sys.executable, "-m", "mypy", *options, str(tmp_path / "program.py")]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
