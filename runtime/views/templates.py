"""The sentence for each kind of event, which `words.py` fills in with the event's columns and facts.

A key is a trigger and the guard that passed, or None for any other way that the trigger is taken.
"""

from enum import StrEnum

from statemachines import (
    alert,
    collision,
    command,
    connector,
    conversation,
    daemon,
    delivery,
    halt,
    handshake,
    hook_server,
    lock,
    parcel,
    partner,
    peer,
    permission,
    tray,
    undo,
)
from statemachines.core import Guard
from statemachines.delivery import from_chat, to_chat

_Templates = dict[tuple[StrEnum, Guard | None], str]

_LOCK: _Templates = {
    (lock.Trigger.REQUESTED, None): "{partner} asked for {path}",
    (lock.Trigger.LOOKED, lock.nobody_in_the_way): "{partner} locked {path}{after_wait}",
    (lock.Trigger.LOOKED, lock.closes_a_cycle): (
        "{partner} was refused {path}, since {cycle} would have waited for each other"
    ),
    (lock.Trigger.LOOKED, lock.out_of_time): "{partner} gave up on {path} after {waited:d}, behind {blockers}",
    (lock.Trigger.RIVAL_FOUND, lock.process_dead): (
        "{partner} removed {rival}'s lock on {path}, left by a process that had died"
    ),
    (lock.Trigger.RIVAL_FOUND, lock.stale): "{partner} removed {rival}'s lock on {path}, not renewed for {age:d}",
    (lock.Trigger.RIVAL_FOUND, lock.edit_overdue): "{partner} removed {rival}'s lock on {path}, whose edit was late",
    (lock.Trigger.RIVAL_SWEPT, lock.edit_overdue): "{partner} removed {rival}'s lock on {path}, whose edit was late",
    (lock.Trigger.RIVAL_FOUND, lock.superseded): "{partner} removed its own leftover lock file for {path}",
    (lock.Trigger.RIVAL_FORCED, lock.file_gone): (
        "{partner} cleared {rival}'s lock on {path}, whose file had been deleted"
    ),
    (lock.Trigger.RENEWED, lock.needs_file_at_source): "{partner} gave its lock on {path} a new lock file",
    (lock.Trigger.RIVAL_FORCED, None): "{partner} removed {rival}'s lock file for {path}",
    (lock.Trigger.RIVAL_SWEPT, lock.process_dead): (
        "{partner} removed {rival}'s lock on {path}, left by a process that had died"
    ),
    (lock.Trigger.RIVAL_SWEPT, lock.stale): "{partner} removed {rival}'s lock on {path}, not renewed for {age:d}",
    (lock.Trigger.GAVE_UP, None): "{partner} stopped waiting for {path}: {cause}",
    (lock.Trigger.INSPECTED, lock.process_dead): "{partner}'s claim on {path} ended, since its process had died",
    (lock.Trigger.INSPECTED, lock.stale): "{partner} lost {path}, not renewed for {age:d}",
    (lock.Trigger.INSPECTED, lock.edit_overdue): "{partner} lost {path}, since its edit had not ended after {age:d}",
    (lock.Trigger.INSPECTED, lock.edit_called_off): "{partner} lost {path}, since its user had called the edit off",
    (lock.Trigger.INSPECTED, lock.stalled_with_file): (
        "{partner}'s request for {path} was dropped, because it had stalled"
    ),
    (lock.Trigger.INSPECTED, lock.file_gone): "{partner} lost {path}, because its lock file was removed",
    (lock.Trigger.INSPECTED, lock.forgotten): "{partner} never came back for {path}, which it had lost",
    (lock.Trigger.RELEASED, None): "{partner} unlocked {path}",
    (lock.Trigger.RENEWED, None): "{partner} renewed its lock on {path}",
    (lock.Trigger.RENEWAL_FAILED, None): "{partner} found that it had lost {path}",
    (lock.Trigger.INTRUDER_SEEN, None): "{rival} wrote its own lock file for {path} while {partner} held it",
    (lock.Trigger.OVERWRITE_ASKED, None): (
        "{partner} was kept from overwriting {path}, which had changed since it read it"
    ),
    (lock.Trigger.EDIT_ENDED, lock.edit_failed): "{partner}'s late edit of {path} failed",
    (lock.Trigger.EDIT_ENDED, lock.met_other_work): "{partner}'s late edit of {path} landed on another's work",
    (lock.Trigger.EDIT_ENDED, lock.had_lapsed): "{partner} edited {path} late, and nobody had changed it meanwhile",
    (lock.Trigger.EDIT_ENDED, None): "{partner} edited {path} after its lock had been taken away",
    (lock.Trigger.TURN_ENDED, None): "{partner}'s turn ended, which unlocked {path}",
    (lock.Trigger.FORCED, None): "{by} broke {partner}'s lock on {path}",
    (lock.Trigger.PARTNER_CRASHED, None): "{partner} lost {path}, because its session had died or timed out",
    (lock.Trigger.PARTNER_LEFT, None): "{partner} left, which freed {path}",
    (lock.Trigger.HOLDER_RETURNED, None): "{partner} was told that it had lost {path}",
    (lock.Trigger.ASKED_AGAIN, None): "{partner} asked again for {path}, which it had lost",
}

_PARTNER: _Templates = {
    (partner.Trigger.CLOCKED_IN, None): "{partner} clocked in",
    (partner.Trigger.NAMED, None): "{partner} came online by running a command",
    (partner.Trigger.TASK_SET, None): '{partner} began "{task}"',
    (partner.Trigger.PROGRAM_LEFT, None): "a Python program that worked as {partner} ended",
    (partner.Trigger.CLOCKED_OUT, None): "{partner} clocked out",
    (partner.Trigger.INSPECTED, partner.process_dead): "{partner} was found dead",
    (partner.Trigger.INSPECTED, partner.timed_out): "{partner} timed out after {silence:d} of silence",
}

_CONVERSATION: _Templates = {
    (conversation.Trigger.STARTED, None): "{partner} began or resumed a conversation in {checkout_name}",
    (conversation.Trigger.CLEARED, None): "{partner}'s user cleared its conversation",
    (conversation.Trigger.MOVED, None): "{partner} went on in {checkout_name}{on_branch}",
    (conversation.Trigger.PROMPTED, None): "{partner} was given a prompt",
    (conversation.Trigger.WORK_SEEN, None): "{partner} went to work",
    (conversation.Trigger.TOOL_ENDED, None): "{partner} went on working",
    (conversation.Trigger.SUBAGENT_WORKED, None): "{partner}'s subagent went on working",
    (conversation.Trigger.ASKED, None): "{partner} asked its user",
    (conversation.Trigger.TURN_ENDED, None): "{partner} ended its turn",
    (conversation.Trigger.INTERRUPTED, None): "{partner}'s turn was broken off",
    (conversation.Trigger.MAIL_CAME, None): "{partner} was woken for its mail",
    (conversation.Trigger.CLOSED, None): "{partner}'s conversation ended",
    (conversation.Trigger.INSPECTED, conversation.client_gone): "{partner}'s client was found ended",
    (conversation.Trigger.INSPECTED, conversation.forgotten): "{partner}'s conversation was given up after {silence:d}",
    (conversation.Trigger.INSPECTED, conversation.reports_idle): "{partner}'s user had stopped its turn",
    (conversation.Trigger.INSPECTED, conversation.reports_asking): "{partner} was found asking its user",
    (conversation.Trigger.INSPECTED, conversation.reports_working): "{partner}'s user had answered it",
    (conversation.Trigger.INSPECTED, conversation.fell_silent): "{partner} was idle after {silence:d} of silence",
}

_COMMAND: _Templates = {
    (command.Trigger.ANNOUNCED, None): "{partner} began a command that may change files",
    (command.Trigger.SCANNED, None): "uncommitted work was backed up before {partner}'s command",
    (command.Trigger.SCANNED, command.finished_in_time): "what {partner}'s command had changed was recorded",
    (command.Trigger.RETURNED, None): "{partner}'s command ended",
    (command.Trigger.RETURNED, command.goes_on): "{partner}'s command went on in the background",
    (command.Trigger.TOOLS_OVER, None): "{partner}'s command was refused, or cut off",
    (command.Trigger.TOOLS_OVER, command.outlives_its_call): "{partner}'s command may have gone on after its turn",
    (command.Trigger.TOOLS_OVER, command.task_done): "{partner}'s background command had ended",
    (command.Trigger.INSPECTED, command.agent_gone): "{partner}'s command was over, since its agent was gone",
    (command.Trigger.INSPECTED, command.agent_idle): "{partner}'s command was over, since its user had stopped it",
    (command.Trigger.INSPECTED, command.unwatched_too_long): "{partner}'s background command was taken to have ended",
    (command.Trigger.INSPECTED, command.never_scanned): "{partner}'s command was given up, as no scan had followed it",
}

_COLLISION: _Templates = {
    (collision.Trigger.JUDGED, collision.only_warns): "{partner} was warned that its command would {would}",
    (collision.Trigger.JUDGED, collision.user_can_decide): "{partner}'s user was asked, as its command would {would}",
    (collision.Trigger.JUDGED, collision.forced): "{partner} forced a command that would {would}",
    (collision.Trigger.JUDGED, None): "{partner}'s command was refused, as it would {would}",
    (collision.Trigger.RETURNED, None): "{partner}'s user allowed its command",
    (collision.Trigger.TOOLS_OVER, None): "{partner}'s user stopped its command",
    (collision.Trigger.FOUND, collision.wiped_work): "a command of {suspected} wiped uncommitted work of {others}",
    (collision.Trigger.FOUND, collision.may_have_wiped_its_own): (
        "a command of {suspected}, or its own, wiped uncommitted work of {others}"
    ),
    (collision.Trigger.FOUND, None): "a command of {suspected} changed what {others} held",
}

_UNDO: _Templates = {
    (undo.Trigger.PLANNED, undo.later_work_overlaps): "{partner}'s undo was refused, since later work overlaps",
    (undo.Trigger.PLANNED, undo.has_files): "{partner} began to undo changes to {file_count}",
    (undo.Trigger.APPLIED, None): "{partner}'s undo was done",
    (undo.Trigger.FAILED, None): "{partner}'s undo failed",
    (undo.Trigger.PUT_BACK, None): "the files of {partner}'s undo were put back",
    (undo.Trigger.INSPECTED, undo.died_when_recorded): "{partner}'s undo was found done, and its process dead",
    (undo.Trigger.INSPECTED, undo.process_dead): "{partner}'s undo was found cut off",
}

_HANDSHAKE: _Templates = {
    (handshake.Trigger.PEER_SEEN, None): "{partner} asked {peer} to follow the protocol in {path}",
    (handshake.Trigger.LOOKED, handshake.peer_accepts): (
        "{partner} found that {peer} had agreed to the protocol in {path}"
    ),
    (handshake.Trigger.LOOKED, handshake.peer_asks): (
        "{partner} agreed to {peer}'s request to follow the protocol in {path}"
    ),
    (handshake.Trigger.LOOKED, handshake.peer_gone): "{partner} found that {peer} had left {path}",
    (handshake.Trigger.WAITED, None): "{partner} stopped waiting for {peer}'s answer in {path}",
    (handshake.Trigger.ASKED_AGAIN, None): "{partner} asked {peer} again to follow the protocol in {path}",
    (handshake.Trigger.PARTNER_LEFT, None): "{partner} left, which ended its handshake with {peer} in {path}",
}

_DAEMON: _Templates = {
    (daemon.Trigger.LOCK_TAKEN, None): "the daemon on {pc} started",
    (daemon.Trigger.LOCK_TAKEN, daemon.asked_to_stand_by): "the daemon on {pc} started, to stand by",
    (daemon.Trigger.LOCK_BUSY, None): "a second daemon on {pc} was turned away",
    (daemon.Trigger.TORCH_SEIZED, None): "{pc} took the torch{taking}",
    (daemon.Trigger.LOOKED, daemon.no_longer_ours): "{holder} took the torch, as {pc} noticed",
    (daemon.Trigger.LOOKED, daemon.torch_is_free): "{pc} found the torch free",
    (daemon.Trigger.LOOKED, daemon.torch_expired): "{pc} found that {holder} had been silent for {silence:d}",
    (daemon.Trigger.LOOKED, daemon.held_by_own_dead_run): "{pc} found the torch held by a daemon that had ended",
    (daemon.Trigger.LOOKED, daemon.no_record): "{pc} found the torch's record gone",
    (daemon.Trigger.LOOKED, daemon.claims_crossed): "{pc} stood back for {holder}, whose claim had crossed its own",
    (daemon.Trigger.LOOKED, daemon.left_by_a_standby): "{pc} stood back, since {holder} had held the torch unseen",
    (daemon.Trigger.LOOKED, None): "{pc} confirmed its torch",
    (daemon.Trigger.CLAIM_REFUSED, None): "another PC claimed the torch before {pc}",
    (daemon.Trigger.STORE_FAILED, None): "{pc} could not reach the torch store: {cause}",
    (daemon.Trigger.WOKE, None): "{pc} woke after {gap:d}, unsure of the torch",
    (daemon.Trigger.WAITED, None): "{pc} stopped working after {unconfirmed:d} without word of the torch",
    (daemon.Trigger.PROGRAM_ENDED, None): "on {pc}, {cause}",
    (daemon.Trigger.STOP_ASKED, None): "the daemon on {pc} was asked to stop ({by})",
    (daemon.Trigger.FORCE_ASKED, None): "a person on {pc} asked for the torch",
    (daemon.Trigger.TRAY_INSPECTED, None): "the tray of the daemon on {pc} died",
    (daemon.Trigger.WOUND_DOWN, None): "the daemon on {pc} stopped{after_handover}",
    (daemon.Trigger.FAILED, None): "the daemon on {pc} failed: {cause}",
    (daemon.Trigger.INSPECTED, None): "{dead_run} was found dead; it had been killed, or the PC had gone down",
}

_TRAY: _Templates = {
    (tray.Trigger.LOCK_TAKEN, None): "the tray on {pc} started",
    (tray.Trigger.LOCK_BUSY, None): "a second tray on {pc} was turned away",
    (tray.Trigger.DAEMON_STARTED, None): "the tray on {pc} started a daemon",
    (tray.Trigger.DAEMON_FOUND, None): "the tray on {pc} adopted a running daemon",
    (tray.Trigger.DAEMON_EXITED, tray.torch_was_lost): "the tray on {pc} quit",
    (tray.Trigger.DAEMON_EXITED, tray.lost_and_stands_by): "the tray on {pc} went on, to stand by",
    (tray.Trigger.DAEMON_EXITED, tray.stopped_on_request): "the tray on {pc} paused",
    (tray.Trigger.DAEMON_EXITED, tray.keeps_failing): "the tray on {pc} gave up after {failures} failures: {cause}",
    (tray.Trigger.DAEMON_EXITED, None): "the tray on {pc} saw its daemon end",
    (tray.Trigger.TORCH_ASKED, None): "a person asked the tray on {pc} for the torch",
    (tray.Trigger.PAUSE_ASKED, None): "a person paused the tray on {pc}",
    (tray.Trigger.RESUME_ASKED, None): "a person had the tray on {pc} resume",
    (tray.Trigger.WAITED, None): "the tray on {pc} stopped waiting",
    (tray.Trigger.STOP_ASKED, None): "the tray on {pc} was asked to quit ({by})",
    (tray.Trigger.FAILED, None): "the tray on {pc} failed: {cause}",
    (tray.Trigger.INSPECTED, None): "{dead_run} was found dead",
}

_CONNECTOR: _Templates = {
    (connector.Trigger.POLLED, None): "{instance} was listening",
    (connector.Trigger.POLL_FAILED, None): "a poll failed: {cause}",
}

_DELIVERY: _Templates = {
    (delivery.Trigger.ARRIVED, None): "{chat_message} came from {connector}",
    (delivery.Trigger.ARRIVED, from_chat.not_taken_elsewhere): "{chat_message} was reported again by its service",
    (delivery.Trigger.PASSED_ON, None): "{chat_message} was passed on to {pc} by another PC",
    (delivery.Trigger.LOOKED_UP, from_chat.taken_elsewhere): "{chat_message} had been accepted by another PC",
    (delivery.Trigger.LOOKED_UP, from_chat.taken_here): "{pc} accepted {chat_message}",
    (delivery.Trigger.LOOKED_UP, from_chat.only_copy): (
        "{pc} accepted {chat_message}, of which its service had kept no copy"
    ),
    (delivery.Trigger.LOOKED_UP, None): "{chat_message} was left with its service, to be read again",
    (delivery.Trigger.READ, from_chat.is_later_part): "{chat_message} was added to its first part",
    (delivery.Trigger.READ, from_chat.must_wait): "{chat_message} waited for an earlier one of its chat",
    (delivery.Trigger.READ, from_chat.may_go_on): "{chat_message} waited for its later parts",
    (delivery.Trigger.READ, from_chat.has_files_to_fetch): "{chat_message} waited for its files",
    (delivery.Trigger.READ, from_chat.not_text): "{chat_message} was refused, since it had neither text nor files",
    (delivery.Trigger.READ, from_chat.too_long): "{chat_message} was refused, since it was too long",
    (delivery.Trigger.READ, from_chat.for_another_bot): "{chat_message} was dropped, since it was for another bot",
    (delivery.Trigger.READ, from_chat.unknown_command): "{chat_message} was refused, since it was no known command",
    (delivery.Trigger.READ, from_chat.needs_an_author): (
        "{chat_message} was refused, since anyone could have written that command"
    ),
    (delivery.Trigger.READ, from_chat.too_old_to_obey): "{chat_message} was refused, since the command was {age:d} old",
    (delivery.Trigger.READ, from_chat.for_no_known_pc): "{chat_message} was refused, since it named no known PC",
    (delivery.Trigger.READ, from_chat.on_several_pcs): (
        "{chat_message} was refused, since several PCs had an agent of that name"
    ),
    (delivery.Trigger.READ, from_chat.for_an_absent_pc): "{chat_message} was relayed to a PC that was away",
    (delivery.Trigger.READ, from_chat.for_other_pcs): "{chat_message} was relayed to another PC",
    (delivery.Trigger.READ, from_chat.waits_its_turn): (
        "{chat_message} was a command that waited for the responder's earlier answers"
    ),
    (delivery.Trigger.READ, from_chat.looks_at_a_project): (
        "{chat_message} was a command on a project, and joined their queue"
    ),
    (delivery.Trigger.READ, from_chat.is_command): "{chat_message} was a command, and was obeyed",
    (delivery.Trigger.READ, from_chat.unsure_whom): (
        "{chat_message} went to the user's mailbox, since it was unclear whom it answered"
    ),
    (delivery.Trigger.READ, from_chat.for_nobody): "{chat_message} was refused, since it had no recipient",
    (delivery.Trigger.READ, from_chat.only_a_name): "{chat_message} was refused, since it had a name and no text",
    (delivery.Trigger.READ, from_chat.for_the_absent): "{chat_message} was posted, for someone who was not online",
    (delivery.Trigger.READ, from_chat.for_partners_and_old): "{chat_message} was posted, {age:d} after it was written",
    (delivery.Trigger.READ, from_chat.for_partners): "{chat_message} was posted to {recipients}",
    (delivery.Trigger.READ, from_chat.too_old): "{chat_message} went to the user's mailbox, since it was {age:d} old",
    (delivery.Trigger.READ, from_chat.no_responder): (
        "{chat_message} went to the user's mailbox, since there was no responder"
    ),
    (delivery.Trigger.READ, None): "{chat_message} waited for the responder",
    (delivery.Trigger.POLL_ENDED, None): "{chat_message} waited for no more parts",
    (delivery.Trigger.FETCH_FAILED, from_chat.worth_another_try): (
        "a file of {chat_message} could not be fetched at try {try_number}: {cause}"
    ),
    (delivery.Trigger.FETCH_FAILED, None): "a file of {chat_message} was given up: {cause}",
    (delivery.Trigger.FETCHED, from_chat.nothing_left): (
        "{chat_message} had no text, and none of its files could be fetched"
    ),
    (delivery.Trigger.FETCHED, from_chat.files_missing): "not all files of {chat_message} could be fetched",
    (delivery.Trigger.FETCHED, None): "the files of {chat_message} were fetched",
    (delivery.Trigger.TURN_CAME, from_chat.way_is_clear): "{chat_message} no longer waited for an earlier one",
    (delivery.Trigger.TURN_CAME, from_chat.is_command): "{chat_message} was a command, and was obeyed in its turn",
    (delivery.Trigger.TURN_CAME, from_chat.too_old): (
        "{chat_message} went to the user's mailbox, since it was {age:d} old"
    ),
    (delivery.Trigger.TURN_CAME, from_chat.responder_missing): (
        "{chat_message} went to the user's mailbox, since the responder could not start"
    ),
    (delivery.Trigger.TURN_CAME, to_chat.may_have_arrived): (
        "{chat_message} was being sent again, though it may have arrived"
    ),
    (delivery.Trigger.TURN_CAME, to_chat.is_due): "{chat_message} was being sent",
    (delivery.Trigger.TURN_CAME, None): "work on {chat_message} began",
    (delivery.Trigger.RESPONDED, from_chat.needs_confirming): "{chat_message} was answered with the preview of an undo",
    (delivery.Trigger.RESPONDED, from_chat.conversation_lost): (
        "{chat_message} waited again, since the responder had lost its conversation"
    ),
    (delivery.Trigger.RESPONDED, None): "{chat_message} was answered",
    (delivery.Trigger.DECIDED, from_chat.agreed_in_time): "the undo that {chat_message} had asked for was confirmed",
    (delivery.Trigger.DECIDED, None): "the undo that {chat_message} had asked for was dropped",
    (delivery.Trigger.STOP_ASKED, None): "the chat asked to stop the work on {chat_message}",
    (delivery.Trigger.STOPPED, None): "the responder's work on {chat_message} was stopped",
    (delivery.Trigger.CUT_OFF, None): (
        "the responder's work on {chat_message} was cut off, since the torch was in doubt"
    ),
    (delivery.Trigger.INSPECTED, from_chat.torch_was_away): (
        "{chat_message} was given up, since another PC had held the torch meanwhile"
    ),
    (delivery.Trigger.INSPECTED, from_chat.no_responder): (
        "{chat_message} went to the user's mailbox, since there was no responder"
    ),
    (delivery.Trigger.INSPECTED, from_chat.left_by_earlier_shift): "{chat_message} was found unfinished",
    (delivery.Trigger.NAMED_IN_NOTICE, None): "the hand-over notice named {chat_message} as unanswered",
    (delivery.Trigger.HANDED_IN, to_chat.its_tenure_is_over): (
        "{chat_message} was given back to the PC that had lent it"
    ),
    (delivery.Trigger.HANDED_IN, None): "{chat_message} was put into the outbox for {connector}",
    (delivery.Trigger.PART_SENT, to_chat.parts_remain): "a part of {chat_message} was sent",
    (delivery.Trigger.PART_SENT, None): "{chat_message} was sent",
    (delivery.Trigger.SEND_FAILED, to_chat.edit_refused): (
        "{chat_message} was dropped, since the message that it edits could not be changed"
    ),
    (delivery.Trigger.SEND_FAILED, to_chat.refused_for_good): "{chat_message} was refused for good: {cause}",
    (delivery.Trigger.SEND_FAILED, to_chat.asked_to_wait): (
        "{chat_message} was held up for {retry_after:d} by its service's rate limit"
    ),
    (delivery.Trigger.SEND_FAILED, to_chat.out_of_tries): "{chat_message} was given up after {tries} tries: {cause}",
    (delivery.Trigger.SEND_FAILED, None): "{chat_message} could not be sent: {cause}",
    (delivery.Trigger.PAUSE_SET, None): "the next try for {chat_message} was set",
    (delivery.Trigger.HOLDER_SEEN, to_chat.holder_can_send): "{chat_message} was lent to the PC that held the torch",
    (delivery.Trigger.HOLDER_SEEN, None): "{chat_message} was given back to the PC that had lent it",
    (delivery.Trigger.BORROWER_SEEN, None): "{chat_message} was taken back from the PC that it was lent to",
    (delivery.Trigger.OUTCOME_CAME, to_chat.copy_was_sent): "another PC had sent {chat_message}",
    (delivery.Trigger.OUTCOME_CAME, to_chat.copy_died): "another PC had given up on {chat_message}",
    (delivery.Trigger.OUTCOME_CAME, to_chat.copy_was_dropped): "another PC had dropped {chat_message}",
    (delivery.Trigger.OUTCOME_CAME, to_chat.copy_was_returned): "another PC had given {chat_message} back unsent",
    (delivery.Trigger.RETRY_ASKED, None): "a person asked to try {chat_message} again",
    (delivery.Trigger.DROP_ASKED, None): "a person dropped {chat_message}",
}

_ALERT: _Templates = {
    (alert.Trigger.RAISED, None): "{partner} had news for the chat",
    (alert.Trigger.LOOKED, alert.outdated): "{partner}'s news was outdated, and was not sent",
    (alert.Trigger.LOOKED, alert.told_by_a_request): "{partner}'s question was in the chat already",
    (alert.Trigger.LOOKED, alert.is_due): "{partner}'s news went to the chat",
}

_PERMISSION: _Templates = {
    (permission.Trigger.REQUESTED, None): "{partner} asked for a permission, as request {instance}",
    (permission.Trigger.LOOKED, permission.person_is_away): "{partner}'s request {instance} went to the chat",
    (permission.Trigger.LOOKED, None): "{partner}'s request {instance} was left to the desk",
    (permission.Trigger.LOOKED, permission.person_is_back): "{partner}'s request {instance} went back to the desk",
    (permission.Trigger.CALL_ENDED, None): "{partner}'s request {instance} was settled at the desk",
    (permission.Trigger.CHAT_ANSWERED, None): "the chat answered {partner}'s request {instance}",
    (permission.Trigger.COLLECTED, permission.chat_allows): "{partner}'s request {instance} was allowed from the chat",
    (permission.Trigger.COLLECTED, None): "{partner}'s request {instance} was denied from the chat",
    (permission.Trigger.INSPECTED, permission.out_of_time): "{partner}'s request {instance} expired",
    (permission.Trigger.INSPECTED, None): "{partner}'s request {instance} was withdrawn",
}

_HALT: _Templates = {
    (halt.Trigger.HALT_ASKED, None): "the chat asked {partner} to stop",
    (halt.Trigger.TOOL_CALLED, None): "{partner} was stopped at a tool call",
    (halt.Trigger.USER_SPOKE, None): "{partner}'s user let it go on",
}

_HOOK_SERVER: _Templates = {
    (hook_server.Trigger.LOCK_TAKEN, None): "a hook server on {pc} started",
    (hook_server.Trigger.LOCK_BUSY, None): "a second hook server on {pc} was not needed",
    (hook_server.Trigger.LISTENING, None): "the hook server on {pc} began to answer",
    (hook_server.Trigger.LOOKED, hook_server.idle_too_long): "the hook server on {pc} had been idle for {idle_for:d}",
    (hook_server.Trigger.LOOKED, hook_server.home_gone): "the hook server on {pc} found its address removed",
    (hook_server.Trigger.LOOKED, hook_server.upgraded): "the hook server on {pc} found bach upgraded",
    (hook_server.Trigger.LOOKED, hook_server.switched_off): "the hook server on {pc} was switched off",
    (hook_server.Trigger.LOOKED, hook_server.call_stuck): "the hook server on {pc} had a call that was stuck",
    (hook_server.Trigger.LOOKED, hook_server.grown_too_large): "the hook server on {pc} had grown to {megabytes} MB",
    (hook_server.Trigger.LOOKED, hook_server.pruning_is_due): "the hook server on {pc} began to prune old events",
    (hook_server.Trigger.STOP_ASKED, None): "the hook server on {pc} was asked to stop ({by})",
    (hook_server.Trigger.DRAINED, None): "the hook server on {pc} ended",
    (hook_server.Trigger.FAILED, None): "the hook server on {pc} failed: {cause}",
    (hook_server.Trigger.INSPECTED, None): "{dead_run} was found dead",
}

_PEER: _Templates = {
    (peer.Trigger.LOOKED, peer.is_running): "{pc} heard from {peer_pc}",
    (peer.Trigger.LOOKED, peer.has_stopped): "{pc} heard that the daemon on {peer_pc} had stopped",
    (peer.Trigger.LOOKED, peer.fell_silent): "{pc} had heard nothing from {peer_pc} for {age:d}",
    (peer.Trigger.NAME_SHARED, None): "{pc} found {peer_pc} installed anew",
    (peer.Trigger.FORGET_ASKED, None): "{pc} was told to forget {peer_pc}",
}

_PARCEL: _Templates = {
    (parcel.Trigger.PACKED, None): "{pc} packed {parcel} for {peer_pc}",
    (parcel.Trigger.CONFIRMED, None): "{peer_pc} confirmed {parcel} from {pc}",
    (parcel.Trigger.FOUND, None): "{pc} received {parcel} from {peer_pc}",
    (parcel.Trigger.PEER_REPLACED, parcel.is_a_message): "{pc} passed {parcel} on to the new installation on {peer_pc}",
    (parcel.Trigger.PEER_REPLACED, None): "{pc} gave up {parcel} for the old installation on {peer_pc}",
    (parcel.Trigger.DROP_ASKED, None): "{pc} gave up {parcel} for {peer_pc}",
}

TEMPLATES = {
    lock.LOCK.name: _LOCK,
    partner.PARTNER.name: _PARTNER,
    conversation.CONVERSATION.name: _CONVERSATION,
    command.COMMAND.name: _COMMAND,
    collision.COLLISION.name: _COLLISION,
    undo.UNDO.name: _UNDO,
    handshake.HANDSHAKE.name: _HANDSHAKE,
    daemon.DAEMON.name: _DAEMON,
    tray.TRAY.name: _TRAY,
    connector.CONNECTOR.name: _CONNECTOR,
    delivery.DELIVERY.name: _DELIVERY,
    alert.ALERT.name: _ALERT,
    permission.PERMISSION.name: _PERMISSION,
    halt.HALT.name: _HALT,
    peer.PEER.name: _PEER,
    parcel.PARCEL.name: _PARCEL,
    hook_server.HOOK_SERVER.name: _HOOK_SERVER,
}

_BY_STORED_NAMES: dict[tuple[str, str, str | None], str] = {
    (machine, trigger, guard.__name__ if guard else None): template
    for machine, templates in TEMPLATES.items()
    for (trigger, guard), template in templates.items()
}


def template_for(machine: str, trigger: str, guard: str | None) -> str | None:
    """By the names in the log. None if the event has no sentence of its own."""
    return _BY_STORED_NAMES.get((machine, trigger, guard)) or _BY_STORED_NAMES.get((machine, trigger, None))
