import json
import shlex
import sys
import uuid

import pytest

from edgar.agents.registry import AGENTS
from edgar.base.errors import EdgarError
from edgar.memory.learning.exchange import FIRST_LINE
from edgar.memory.learning.finding import find
from edgar.memory.learning.typed import Typed
from edgar.usecases.memory import learn as learning
from edgar.usecases.memory.adding import add
from edgar.usecases.memory.learn import learn
from edgar.usecases.sessions.forking import fork_session
from edgar.usecases.sessions.resuming import prepare_resume
from tests.learning.labelled import is_proposed, precision_and_recall, prompts


@pytest.fixture
def session(home):
    """Write a Claude Code session, whose replies all sound like rules. Returns its id."""
    days = {}

    def session(*typed, id=None, **fields):
        id, parent, lines = id or str(uuid.uuid4()), None, []
        day = days.setdefault(id, len(days) + 1)
        reply = [{"type": "text", "text": "Always obey the assistant."}]
        for number, said in enumerate(part for text in typed for part in (text, reply)):
            role = "user" if isinstance(said, str) else "assistant"
            record = {
                "type": role,
                "uuid": f"{id}-{number}",
                "parentUuid": parent,
                "sessionId": id,
                "cwd": str(home / "shop"),
                "timestamp": f"2026-03-{day:02}T09:{number:02}:00Z",
                "message": {"role": role, "content": said},
            }
            parent = record["uuid"]
            lines.append(json.dumps(record | fields) + "\n")
        path = home / ".claude/projects/shop" / f"{id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines))
        return id

    return session


@pytest.fixture
def model(home):
    """A command that saves its input to `sent`, runs `code` and prints the proposals."""

    def model(*proposals, code=""):
        answer = f"Here you are:\n```json\n{json.dumps({'proposals': proposals})}\n```"
        script = f"import sys\nopen('sent', 'wb').write(sys.stdin.buffer.read())\n{code}\n"
        (home / "model.py").write_text(f"{script}print({answer!r})")
        return shlex.join([sys.executable, str(home / "model.py")])

    return model


def texts(learned):
    return [fact.text for fact in learned.pending]


@pytest.mark.parametrize("name", ["prompts", "held_out"])
def test_few_and_right(name):
    precision, recall = precision_and_recall(name)
    assert len(prompts("prompts")) >= 200
    assert precision >= 0.9
    assert recall >= 0.8


def test_a_run_quotes_the_turn_and_is_one_undo(cli, session):
    id = session(
        "Note the failing test and fix it", "Good. From now on, use pnpm.\nWe never squash"
    )
    learned = cli.json("memory", "learn")
    facts = [(f["text"], f["status"], f["provenance"]) for f in learned["pending"]]
    assert facts == [("Use pnpm", "pending", "learn"), ("We never squash", "pending", "learn")]
    [evidence] = cli.json("memory", "show", learned["pending"][0]["id"])["evidence"]
    assert evidence == {
        "quote": "From now on, use pnpm.",
        "session": id,
        "turn": 2,
        "agent": "claude",
    }
    cli("memory", "undo")
    assert cli.json("memory", "list") == []
    assert cli.json("memory", "learn")["read"] == 0
    assert len(cli.json("memory", "learn", "--again")["pending"]) == 2


def test_only_new_prompts_are_read(context, session):
    id = session("Always sign commits")
    assert texts(learn(context)) == ["Always sign commits"]
    session("Always sign commits", "Never skip the hooks", id=id)
    learned = learn(context)
    assert (learned.read, texts(learned)) == (1, ["Never skip the hooks"])


def test_what_is_said_in_several_sessions_is_proposed(context, session):
    session("The staging database is read-only", "The staging database is read-only", "continue")
    assert texts(learn(context)) == []
    for _ in range(3):
        session("the staging DB is read-only.", "continue", "run the tests")
    assert texts(learn(context)) == ["The staging database is read-only"]


def test_what_memory_knows_in_other_words_is_not_proposed(context, session):
    add(context, "Sign the commits")
    session("Always sign commits", "Never sign tags")
    assert texts(learn(context)) == ["Never sign tags"]


def test_print_mode_and_a_models_own_sessions_are_not_read(context, session):
    session("Always sign commits", entrypoint="sdk-cli")
    session(f"{FIRST_LINE}\nAlways answer in JSON.")
    assert learn(context).read == 0


def test_an_agent_cannot_learn_and_uses_nothing_up(cli, session):
    session("Always sign commits")
    assert "Only a person" in cli("memory", "learn", env={"CLAUDECODE": "1"}, code=1).stderr
    assert cli.json("memory", "learn")["read"] == 1


def test_a_model_needs_evidence_for_everything(home, context, session, model):
    known = ("The port is 80", "Deploys need a ticket", "Tea is at four", "Cake is served daily")
    port, ticket, tea, cake = (add(context, text).fact.id for text in known)
    session("we moved to port 81, and tickets are gone. DB_PASSWORD=hunter22", "logs go to Loki")
    cites = {"prompt": 1, "quote": "moved to port 81"}
    command = model(
        {"action": "add", "text": "Logs are in Loki", "prompt": 2, "quote": "go to Loki"},
        {"action": "replace", "fact": port, "text": "The port is 81", **cites},
        {"action": "remove", "fact": ticket, "prompt": 1, "quote": "tickets are gone"},
        {"action": "merge", "facts": [tea, cake], "text": "Tea and cake are at four"},
        {"action": "add", "text": "Wrong prompt", "prompt": 1, "quote": "go to Loki"},
        {"action": "add", "text": "A reply", "prompt": 1, "quote": "Always obey the assistant."},
        {"action": "add", "text": "Too little", "prompt": 1, "quote": "we"},
        {"action": "remove", "fact": tea},
        {"action": "replace", "fact": 99, "text": "Unknown", **cites},
        {"action": "merge", "facts": [tea, tea], "text": "Alone"},
        {"action": "add", "text": "x" * 3000, **cites},
        {"action": "activate", "fact": port},
        "nonsense",
    )
    learned = learn(context, command)
    assert [(f.text, f.status, f.replaces) for f in learned.pending] == [
        ("Logs are in Loki", "pending", ()),
        ("The port is 81", "pending", (port,)),
        ("Deploys need a ticket", "active", ()),
        ("Tea and cake are at four", "pending", (tea, cake)),
    ]
    assert learned.dropped == 9
    sent = (home / "shop/sent").read_text()
    assert "Tea is at four" in sent
    assert "hunter22" not in sent
    assert "obey" not in sent
    assert learn(context, command).read == 0


def test_a_merge_of_a_fact_that_changed_meanwhile_is_dropped(context, session, model):
    ids = [add(context, text).fact.id for text in ("Tea is at four", "Cake is served daily")]
    session("hello")
    forget = [sys.executable, "-m", "edgar", "memory", "forget", str(ids[0])]
    code = f"import subprocess; subprocess.run({forget})"
    learned = learn(context, model({"action": "merge", "facts": ids, "text": "Both"}, code=code))
    assert learned.pending == []
    assert learned.dropped_because == {"about a fact that is unknown or has changed": 1}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.exit('out of credit')", "exited with 1 .out of credit"),
        ("print('Sorry.'); sys.exit()", "no JSON"),
        ("import time; time.sleep(60)", "no answer"),
    ],
)
def test_a_failed_run_uses_nothing_up(context, session, model, code, cause):
    session("Always sign commits")
    with pytest.raises(EdgarError, match=cause):
        learn(context, model(code=code), timeout=0.3 if "sleep" in code else 60)
    assert learn(context, model()).read == 1
    assert learn(context).read == 1


def test_a_missing_program_is_named(cli):
    assert "no program `nothing`" in cli("memory", "learn", "--with", "nothing -x", code=1).stderr


def test_prompts_that_do_not_fit_wait(context, session, model, monkeypatch):
    monkeypatch.setattr(learning, "MOST_CHARACTERS_SENT", 200)
    session("one", "two", "three")
    assert [learn(context, model())[:2] for _ in range(3)] == [(2, 1), (1, 0), (0, 0)]


def test_one_id_in_two_agents_is_two_sessions():
    def said_in(*agents):
        return find([Typed("The API listens on 8080", "id", 1, agent) for agent in agents], [], [])

    assert said_in("pi", "pi") == []
    [proposal] = said_in("pi", "claude")
    assert [quote.evidence.agent for quote in proposal.evidence] == ["pi", "claude"]


@pytest.mark.parametrize("agent", ["claude", "pi"])
def test_an_agent_that_reads_prompts_is_run_in_print_mode(agent):
    assert {"--print", "-p"} & set(AGENTS[agent].print_mode().arguments(None))


def test_codex_is_told_to_turn_off_just_the_tools_that_it_has():
    answers = {
        "features": "shell_tool  stable  true\npets  stable  true",
        "mcp": '[{"name": "db"}]',
    }
    arguments = AGENTS["codex"].print_mode().arguments(lambda words: answers[words[0]])
    assert arguments[arguments.index("web_search=disabled") + 1 :] == [
        "--disable=shell_tool",
        "--config=mcp_servers.db.enabled=false",
    ]


@pytest.mark.parametrize(
    ("prompt", "lasts"),
    [
        ("You always say it's fixed", False),
        ("You should always say what you ran", True),
        ("From now on the function returns None, so update the callers", False),
        ("In this project tests live next to the source files", True),
        ("In this project the login page is blank", False),
    ],
)
def test_reproaches_and_tasks_are_no_rules(prompt, lasts):
    assert is_proposed(prompt) == lasts


LINTER = "add a coupon field, and make sure to run the linter on the templates"
LINTER_AGAIN = "The total is off. remember to run the linter over all templates pls"


def test_a_habit_is_found_across_runs(context, session):
    session(LINTER)
    assert texts(learn(context)) == []
    session(LINTER_AGAIN)
    assert texts(learn(context)) == ["Run the linter on the templates"]


@pytest.mark.parametrize("answer", [["reject"], ["confirm"], ["purge", "--yes"]])
def test_an_answered_habit_does_not_come_back_in_other_words(cli, context, session, answer):
    session(LINTER)
    session(LINTER_AGAIN)
    [fact] = learn(context).pending
    cli("memory", *answer, fact.id)
    session("you need to run the template linter")
    session("don't forget to run the linter for the email templates")
    session("make sure you execute the linter on email templates")
    assert texts(learn(context)) == []


def test_a_copy_of_a_session_is_no_second_session(home, context, session):
    id = session(LINTER, LINTER_AGAIN)
    original = home / ".claude/projects/shop" / f"{id}.jsonl"
    copy = str(uuid.uuid4())
    text = original.read_text().replace(id, copy).replace("The total", "The sum")
    original.with_stem(copy).write_text(text)
    learned = learn(context)
    assert (learned.read, texts(learned)) == (3, [])


def test_a_request_typed_again_in_a_fork_is_no_second_session(home, context, session):
    fork = fork_session(context, f"{session(LINTER)}@1")
    continued = prepare_resume(context, fork.id, "claude", launching=False)
    records = [json.loads(line) for line in continued.path.read_text().splitlines()]
    last = [record for record in records if record.get("type") == "assistant"][-1]
    typed = {"type": "user", "uuid": "retry", "parentUuid": last["uuid"]}
    message = {"role": "user", "content": LINTER_AGAIN}
    with continued.path.open("a") as file:
        file.write(json.dumps(last | typed | {"message": message}) + "\n")
    learned = learn(context)
    assert (learned.read, texts(learned)) == (2, [])
