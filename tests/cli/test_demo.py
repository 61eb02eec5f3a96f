def test_the_demo_plays_in_a_scratch_folder_and_leaves_only_its_timeline(world):
    out = world.bach("demo", BACH_TORCH="folder:/nowhere/torch").out
    for words in ("12 of 12 steps", "because claude holds PLAN.md", "claude: crashed", "TORCH LOST: PC-B"):
        assert words in out
    assert "torch_lost" in (world.project / "bach-demo.html").read_text("utf-8")
    assert [path.name for path in (*world.project.iterdir(), *world.temp.iterdir())] == ["bach-demo.html"]
    assert not world.home.exists()
