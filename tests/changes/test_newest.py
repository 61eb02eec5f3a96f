from runtime.api import Partner


def test_without_a_partner_or_a_time_only_the_newest_changes_are_listed(world):
    def listed(*words):
        found = world.bach("changes", *words, "--json").json
        return [each["id"] for each in found["changes"]], found["has_more"]

    with Partner("claude") as me:
        for number in range(50):
            me.write("a" if number < 3 else "b", f"{number}\n")
        assert listed() == (list(range(1, 51)), False)
        me.write("b", "one more\n")
    assert listed() == (list(range(2, 52)), True)
    assert world.bach("changes").out.startswith("These are the newest 50 changes.")
    assert listed("--path", "a") == ([1, 2, 3], False)
    assert listed("claude") == listed("--since", "1h") == (list(range(1, 52)), False)
