from hopfield_vlsi.cli.printing import show_facts


def test_columns_line_up_and_no_line_ends_in_spaces(capsys):
    show_facts({"gain": 2.5, "absent": None, "result": "a longer value"}, "title")
    assert capsys.readouterr().out == "title\ngain    2.5\nresult  a longer value\n"
