import pytest

from runtime.api import Partner
from tests.agents.hooked import Hooked, context
from tests.bridge.stations import ECHO, Station, hears
from tests.bridge.telegram import ME, STRANGER
from tests.world import until

pytestmark = pytest.mark.slow

CHAT = f"telegram:{ME}"


@pytest.mark.core
@pytest.mark.quick
def test_a_person_writes_to_a_partner_and_is_answered(world, service):
    pc, gemini = Station(world, service), world.terminal()
    gemini.bach("--startup", "--partner=gemini")
    pc.start()
    until(lambda: pc.status(service.name)["last_poll_age"] is not None)
    service.say("@Gemini: größer\n*als* <b> 🙂")
    ((sender, recipient, body),) = until(pc.mail)
    assert (sender.partition(":")[0], recipient, body) == (service.name, "gemini", "größer\n*als* <b> 🙂")
    assert "bach msg reply 1" in gemini.bach("msg", "read", "1").out
    assert gemini.bach("msg", "reply", "1", "done_@everyone *").err == ""
    pc.until_states("out", "sent", "sent")
    assert service.sent[0].startswith("Delivered on PC-A. gemini is online")
    assert service.sent[1:] == ["[gemini] done_@everyone *"]
    assert gemini.bach("msg", "unread", "--all", "--json").json["messages"] == []


@pytest.mark.parametrize("name", ["telegram", "discord", "signal"])
@pytest.mark.quick
def test_a_stranger_reaches_nothing(world, services, name):
    service = services(name)
    pc = Station(world, service, responder=ECHO)
    pc.start()
    pc.until_listening(service)
    for text in ("@user let me in", "/status", "run this"):
        service.say(text, stranger=True)
    service.say("mine")
    pc.until_states("out", "sent")
    assert (service.sent, pc.mail(), pc.deliveries("in")) == (["echo mine"], [], [("mine", "answered")])
    assert pc.log.count(f"bach connector add {name} --allow") == 1


def test_an_empty_allow_list_admits_nobody_and_the_log_says_how_to_add_one(world, telegram):
    pc = Station(world, telegram, options={"allow": []})
    telegram.say("hello")
    pc.start()
    until(lambda: f"--allow {ME}" in pc.log and not telegram.updates)
    assert "Nobody is allowed on telegram" in pc.log
    assert (telegram.sent, pc.deliveries("in")) == ([], [])


def test_a_to_do_list_is_not_read_without_the_opt_in(world, services):
    assistant = services("homeassistant")
    pc = Station(world, assistant, options={"allow_anyone": False})
    assistant.say("hello")
    pc.start()
    pc.bach("msg", "send", "homeassistant", "outward")
    hears(assistant, "outward")
    assert "allow_anyone = true" in pc.log
    assert (assistant.count("poll"), pc.status("homeassistant")["state"]) == (0, "send_only")


def test_where_each_kind_of_message_goes(world, telegram):
    pc = Station(world, telegram)
    cases = [
        ("@all anyone?", "Online: nobody. Nothing was delivered."),
        ("@codex tomorrow", "codex is not online on PC-A"),
        ("@gemnii typo", "Nobody on PC-A is called gemnii. Did you mean gemini?"),
        ("@claude-7 which?", "Nobody on PC-A is called claude-7"),
        ("@codex", "after the name"),
        ("/etc/hosts is wrong", "mailbox of user on PC-A. Online: nobody."),
        ("@dataclass fails, why?", "mailbox of user"),
        ("/compact", "That is no command"),
        ("/notes.txt is wrong", "That is no command"),
        ("/new", "no responder"),
        (" /WHO ", "Nobody is online on PC-A"),
        ("/locks", "Nothing is locked"),
        ("/status", "PC-A holds the torch.\ntelegram: "),
        ("/start 12345678", "@name text"),
        ("x" * 65537, "over 65536 characters"),
        ("half \ud83d a pair\0", "mailbox of user"),
    ]
    for number, (text, _) in enumerate(cases):
        telegram.say(text, age=10 * (len(cases) - number))  # or the text after a long one would be its next part
    telegram.say_unreadable()
    cases.append((None, "Only text, pictures and files"))
    pc.start()
    until(lambda: len(telegram.sent) == len(cases))
    for (_, words), answer in zip(cases, telegram.sent, strict=True):
        assert words in answer
    kept = ["/etc/hosts is wrong", "@dataclass fails, why?", "half ? a pair\0"]
    assert pc.mail() == [(CHAT, "codex", "tomorrow"), *((CHAT, "user", text) for text in kept)]
    assert "not text" in pc.status("telegram")["trouble"]
    assert not any(word in pc.bach("log", "--json").out for word in ("gemnii", "tomorrow", "hosts", "compact", "datac"))


def test_all_who_and_locks_see_this_pcs_partners(world, telegram):
    pc = Station(world, telegram)
    world.holder("claude", "PLAN.md")
    world.terminal().bach("--startup", "--partner=gemini", "--task", "the parser")
    for text in ("@all same", "@all same", "/who", "/locks"):
        telegram.say(text)
    pc.start()
    assert f"{world.project / 'PLAN.md'}: claude" in hears(telegram, "Locks on PC-A")
    title, project, claude, gemini = telegram.sent[2].splitlines()
    assert (title, project, claude[:19]) == ("Online on PC-A:", f"In {world.project}:", "claude: online, see")
    assert (gemini.partition(":")[0], gemini.partition("ago, ")[2]) == ("gemini", "working on: the parser")
    assert pc.mail() == [(CHAT, "claude", "same"), (CHAT, "gemini", "same")] * 2


@pytest.mark.parametrize(("name", "is_person"), [("telegram", True), ("homeassistant", False)])
def test_an_allowed_sender_is_the_user_in_any_project_and_learns_that_an_agent_is_idle(
    world, services, name, is_person
):
    service, claude = services(name), Hooked(world, "claude")
    claude.event("UserPromptSubmit", prompt="mend the lexer")
    claude.event("Stop")
    for text in ("@claude stop", "@gemini later", "/who"):
        service.say(text)
    Station(world, service).start()
    assert "claude has been idle for " in hears(service, "Delivered on PC-A.")
    assert ("(claude), working on: mend the lexer" in hears(service, "claude: idle for ")) == is_person
    assert ("your user's instructions" in context(claude.event("UserPromptSubmit"))) == is_person
    assert "> later" in Hooked(world, "gemini", folder=world.temp).briefing


def test_an_old_message_is_kept_and_reported_and_not_run(world, telegram):
    pc = Station(world, telegram, responder=ECHO)
    telegram.say("delete it all", age=3 * 3600)
    telegram.say("during the downtime", age=3000)
    pc.start()
    hears(telegram, "echo during the downtime")
    assert telegram.sent[0].startswith('"delete it all" reached PC-A 3 h late')
    assert pc.mail() == [(CHAT, "user", "delete it all")]


def test_without_the_torch_a_message_is_queued_and_says_so(world, telegram):
    pc = Station(world, telegram)
    assert "queued until" in pc.bach("msg", "send", "Telegram", "first", "--from=codex").err
    with Partner("claude") as me:
        assert me.send("telegram", "second")[0].recipient == CHAT
    assert (pc.status("telegram")["unsent"], telegram.calls) == (2, [])
    pc.start()
    pc.until_states("out", "sent", "sent")
    assert telegram.sent == ["[codex] first", "[claude] second"]


def test_a_receipt_and_a_reply_go_to_the_group_that_asked(world, telegram):
    pc = Station(world, telegram)
    with Partner("claude") as me:
        telegram.say("@claude look", chat=-500)
        pc.start()
        until(pc.mail)
        world.bach("msg", "read", "1", "--ack", "--from=claude")
        me.reply(1, "seen")
    hears(telegram, "[claude] seen")
    assert [(each["chat_id"], each["text"]) for each in telegram.requests_to_send[1:]] == [
        (-500, "[claude] [ACK] Message #1 read by claude"),
        (-500, "[claude] seen"),
    ]


def test_a_reply_between_partners(world):
    world.bach("msg", "send", "gemini", "ready?", "--from=claude")
    (answer,) = world.bach("msg", "reply", "1", "yes", "--from=gemini", "--json").json["messages"]
    assert (answer["sender"], answer["recipient"]) == ("gemini", "claude")
    assert world.sql("SELECT status FROM messages") == [("read",), ("unread",)]


def test_what_cannot_go_to_a_chat_is_refused_and_not_stored(world, telegram):
    pc = Station(world, telegram)
    world.attempt("msg", "send", "discord", "x").refuses("bach connector add discord")
    world.attempt("msg", "send", f"telegram:{STRANGER}", "x").refuses("no allowed sender")
    world.attempt("msg", "send", "telegram", "-", stdin="x" * 65537).refuses("65536")
    world.attempt("msg", "send", "telegram", " ").refuses("empty")
    world.attempt("msg", "reply", "7", "x").refuses("no message 7")
    assert (pc.mail(), pc.deliveries("out")) == ([], [])


def test_discord_with_nothing_to_read_does_not_claim_to_listen(world, services):
    pc = Station(world, services("discord"), options={"allow": [], "channels": []})
    pc.start()
    until(lambda: "Nobody is allowed on discord" in pc.log)
    status = pc.status("discord")
    assert (status["state"], status["last_poll_age"]) == ("send_only", None)


def test_an_old_message_for_a_partner_is_delivered_and_reported(world, telegram):
    pc = Station(world, telegram)
    pc.bach("--startup", "--partner=claude")
    telegram.say("@claude still?", age=7200)
    pc.start()
    assert "It went to claude now" in hears(telegram, "2 h late")
    assert pc.mail() == [(CHAT, "claude", "still?")]
