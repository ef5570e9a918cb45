import sys

from doublecross.scripts.output.progress import stage


def report_three_times():
    with stage("train") as progress:
        for done in (0.1, 0.2, 1.0):
            progress("[red]busy", done)


def test_a_log_gets_few_plain_lines(capsys):
    report_three_times()
    assert capsys.readouterr() == ("", "train  10%  [red]busy\ntrain 100%  [red]busy\n")


def test_a_terminal_gets_a_live_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    report_three_times()
    out, err = capsys.readouterr()
    assert out == ""
    assert "[red]busy" in err
    assert "\x1b[2K" in err  # it redraws its line
