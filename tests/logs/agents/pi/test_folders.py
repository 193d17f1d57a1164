import pytest

from inspector.logs.agents.pi import FORMAT


def test_the_folders_of_settings_archives_and_profiles(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    for folder in (".pi/agent", "shop/.pi", ".omp/profiles/work", "data/omp/profiles/home"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / ".pi/agent/settings.json").write_text('\ufeff{"sessionDir": "~/kept"}', "utf-8")
    (tmp_path / "shop/.pi/settings.json").write_text('{"sessionDir": "logs"}')
    monkeypatch.chdir(tmp_path / "shop")
    wanted = [
        "kept",
        "shop/logs",
        ".omp/agent/archive/sessions",
        ".omp/profiles/work/agent/archive/sessions",
        "data/omp/profiles/home/sessions",
    ]
    assert {tmp_path / each for each in wanted} <= set(FORMAT.folders())


@pytest.mark.parametrize("settings", ["{", "[]", '{"sessionDir": 7}', '{"sessionDir": "\\u0000"}'])
def test_damaged_settings_add_no_folder(tmp_path, monkeypatch, settings):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path))
    before = list(FORMAT.folders())
    (tmp_path / "settings.json").write_text(settings)
    assert list(FORMAT.folders()) == before
