"""What a server keeps in memory from one call to the next."""

from tests.world import finish

_EDITS = """
    import gc, json, weakref
    from runtime.agents.hooks.run import HookRun
    from runtime.agents.hooks.server.workspaces import WorkspacePool
    from runtime.hook_client.call import HookCall

    pool = WorkspacePool()
    for batch in range(2):
        for number in range(50):
            edit = {"tool_name": "Edit", "tool_input": {"file_path": "a"}, "tool_use_id": f"{batch} {number}"}
            for event in ("PreToolUse", "PostToolUse"):
                raw = json.dumps({"hook_event_name": event, "session_id": "s", **edit}).encode()
                run, deadline = os.urandom(6).hex(), time.monotonic() + 8
                call = HookCall(run, ["claude"], raw, dict(os.environ), os.getcwd(), os.getpid(), deadline)
                assert HookRun(call, lend_workspace=pool.lend).answer() == ("", "")
        gc.collect()
        # sqlite3 keeps a weak reference to each cursor, and drops the dead ones only now and then.
        print(sum(not isinstance(each, weakref.ref) for each in gc.get_objects()))
"""


def test_what_it_keeps_does_not_grow_with_the_number_of_edits(world):
    world.file("a", "text")
    before, after = map(int, finish(world.python(_EDITS)).expect(0).out.split())
    assert after - before < 50  # not even one object for each edit
