from renewnat.text.sampling import spread


def test_the_lines_of_a_sorted_file_are_not_its_shortest():
    assert spread([*"abcdefgh"], 4) == [*"aceg"] and spread([*"ab"], 4) == [*"ab"]
