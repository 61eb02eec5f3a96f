"""The protocol's words as BACH's Russian, Spanish, Japanese and Chinese manuals print them.

Those pages translate the sample files too, so an agent that follows one writes these keys, values and names.
The German and English pages use the English words.
"""

import re
import unicodedata

_TRANSLATIONS = {
    # Keys
    "agent": ("агент", "agente", "エージェント", "经纪人"),
    "status": ("статус", "estado", "ステータス", "状态"),
    "started": ("началось", "iniciado", "開始", "开始于"),
    "heartbeat": ("сердцебиение", "latido del corazón", "ハートビート", "心跳"),
    "working_on": ("работаю над", "trabajando_en", "作業中", "正在处理"),
    "current_file": ("текущий_файл", "archivo_actual", "現在のファイル", "当前文件"),
    "locked_at": ("bloqueado_en", "ロックされた_at", "锁定时间"),
    "file": ("файл", "archivo", "ファイル", "文件"),
    "from": ("от", "de", "から", "来自"),
    "to": ("кому", "a", "へ", "致"),
    "time": ("время", "hora", "時間", "时间"),
    "protocol": ("протокол", "protocolo", "プロトコル", "协议"),
    # Values
    "active": ("активно", "activo", "アクティブ", "活动"),
    "finished": ("завершено", "terminado", "finalizado", "終了", "已完成"),
    "accepted": ("принято", "aceptado", "承認済み", "已接受"),
    "free": ("бесплатно", "gratis"),
    "locked": ("заблокировано", "bloqueado"),
    "waiting": ("ожидание", "esperando"),
    # Agents
    "claude": ("клод", "claudio", "クロード", "克劳德"),
    "gemini": ("близнецы", "géminis", "ジェミニ", "双子座"),
    "copilot": ("второй пилот", "copiloto", "副操縦士", "コパイロット", "副驾驶"),
    "ollama": ("оллама", "オラマ", "奥拉马"),
    "perplexity": ("недоумение", "perplejidad", "パープレクシティ", "困惑"),
}


def _plain(spelling: str) -> str:
    """Without case, accents, spaces and punctuation. Digits stay: `клод-2` is not `клод`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", spelling.lower()))


_ENGLISH = {_plain(spelling): word for word, spellings in _TRANSLATIONS.items() for spelling in spellings}


def in_english(spelling: str) -> str:
    """The English word for a translated key, value or name. Any other text comes back as it is."""
    return _ENGLISH.get(_plain(spelling), spelling)
