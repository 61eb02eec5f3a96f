"""Presence and handshake files of agents that follow a translated page of the protocol."""

import pytest

from tests.world import ago, backdate, fields

PRESENCES = {
    "russian": (
        "Агент: Близнецы\nстатус: {}\nсердцебиение: {}\nработаю над: разбор\nтекущий_файл: a\nlock_status: ОЖИДАНИЕ",
        "АКТИВНО",
        "ЗАВЕРШЕНО",
    ),
    "spanish": (
        "Agente: Géminis\nestado: {}\nlatido del corazón: {}\ntrabajando_en: разбор\narchivo_actual: a\n"
        "lock_status: ESPERANDO",
        "ACTIVO",
        "TERMINADO",
    ),
    "japanese": (
        "エージェント: ジェミニ\nステータス: {}\nハートビート: {}\n作業中: разбор\n現在のファイル: a\n"
        "lock_status: WAITING",
        "アクティブ",
        "終了",
    ),
    "chinese": (
        "经纪人：双子座\n状态：{}\n心跳: {}\n正在处理：разбор\n当前文件：a\nlock_status: WAITING",
        "活动",
        "已完成",
    ),
}
REPLIES = {
    "russian": ("copilot", "от: Близнецы\nкому: Клод, Второй пилот\nвремя: {}\nстатус: ПРИНЯТО\nпротокол: V3"),
    "spanish": ("claude", "de: géminis\na: claudio\nhora: {}\nestado: ACEPTADO\nprotocolo: V3"),
    "a partner of that name": ("claudio", "de: géminis\na: claudio\nhora: {}\nestado: ACEPTADO\nprotocolo: V3"),
    "japanese": ("claude", "から: ジェミニ\nへ: オラマ、クロード\n時間: {}\nステータス: 承認済み\nプロトコル: V3"),
    "chinese": ("claude", "来自： 双子座\n致：克劳德\n时间：{}\n状态：已接受\n协议：V3"),
}


@pytest.mark.parametrize(("template", "active", "finished"), PRESENCES.values(), ids=PRESENCES)
def test_a_translated_presence_reads_as_an_english_one(world, template, active, finished):
    backdate(world.file(".gemini_presence", template.format(active, ago(0))), 1000)
    world.file(".ollama_presence", template.format(active, ago(200)))
    world.file(".copilot_presence", template.format(finished, ago(0)))
    (agent,) = world.bach("llm", "check", "--json").json["agents"]
    shown = [agent[key] for key in ("agent", "status", "working_on", "current_file", "lock_status")]
    assert shown == ["gemini", "ACTIVE", "разбор", "a", "WAITING"]


@pytest.mark.parametrize(("me", "reply"), REPLIES.values(), ids=REPLIES)
def test_a_translated_reply_completes_the_handshake(world, me, reply):
    world.file(".gemini_presence", f"status: ACTIVE\nheartbeat: {ago(0)}")
    world.bach("llm", "presence", "--partner", me)
    backdate(world.file(".handshake_gemini", reply.format(ago(0))), 1000)
    assert world.bach("llm", "check", "--json", "--partner", me).json["handshakes"] == {"gemini": "accepted"}


def test_a_translated_request_is_answered_only_by_the_agent_that_it_names(world):
    world.file(".handshake_gemini", f"от: Близнецы\nкому: Клод\nвремя: {ago(0)}\nпротокол: V3\n")
    assert world.bach("llm", "check", "--json", "--partner=ollama").json["handshakes"] == {}
    world.bach("llm", "check", "--partner=claude")
    assert fields(world.project / ".handshake_claude")["status"] == "ACCEPTED"
